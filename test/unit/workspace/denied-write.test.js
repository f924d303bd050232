import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DeniedWriteWatcher, describeDeniedWrite } from '../../../src/workspace/sandbox/denied-write.ts';
import { calls } from '../../../src/workspace/sandbox/home.ts';

/** Tools write one message in several parts. */
function deniedIn(output) {
  const watcher = new DeniedWriteWatcher();
  for (const part of `${'noise /elsewhere\n'.repeat(100)}${output}\n/later\n`.match(/.{1,7}/gs))
    watcher.write(Buffer.from(part));
  return watcher.found;
}

test.each([
  ['/usr/bin/tool: line 3: /data/a b.txt: Read-only file system', '/data/a b.txt'],
  ["touch: cannot touch '/data/a b': Read-only file system", '/data/a b'],
  ['mkdir: cannot create directory ‘/data/new’: Read-only file system', '/data/new', true],
  ["Error: EROFS: read-only file system, open '/data/x'", '/data/x'],
  ["npm error EROFS: read-only file system, mkdir '/data/_logs'", '/data/_logs', true],
  ["OSError: [Errno 30] Read-only file system: '/data/x'", '/data/x'],
  ['go: could not create module cache: mkdir /data/mod: read-only file system', '/data/mod', true],
  ['error: failed to open `/data/x.crate`\n\nCaused by:\n  Read-only file system (os error 30)', '/data/x.crate'],
  ["fatal: Unable to create '/data/.git/index.lock': Read-only file system", '/data/.git/index.lock'],
  ['{"cwd":"/work","output":"ok\\nbash: /data/x: Read-only file system\\n","file":"/other"}', '/data/x'],
])('%s', (output, path, isFolder = false) => {
  expect(deniedIn(output)).toEqual({ path, isFolder });
});

test.each(['ok 1 - copes with a read-only file system', "touch: cannot touch '/data/x': Permission denied"])(
  'is no denied write: %s',
  (output) => expect(deniedIn(output)).toBeUndefined(),
);

test.each([
  ['/data/db/queue', false, '/data/db'],
  ['/data/a, b: #c/x', false, '/data/a, b: #c'],
  ['/project/out/x', false, 'out'],
  ['/project/1.0/x', false, '1.0'],
  ['/project/true/x', false, 'true'],
  [`${homedir()}/.no-such-tool`, true, '~/.no-such-tool'],
  [`${homedir()}/.no-such-tool-17154-a9d2`, true, '~'],
  [`${homedir()}/no-such-file`, false, '~'],
])('the line for %s reads back as it was meant', (path, isFolder, entry) => {
  const line = describeDeniedWrite({ path, isFolder }, '/project', ['~/old']).split('under runtime: ')[1];
  expect(parse(line)).toEqual({ writable: ['~/old', entry] });
});

test.each([
  ['gh pr view', true],
  ['x=$(/usr/bin/gh api)', true],
  ['cat ~/.config/gh/hosts.yml', false],
  ['npm run high', false],
  ['gh-pages -d dist', false],
])('whether %s calls gh', (command, expected) => expect(calls(command, 'gh')).toBe(expected));
