import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatSettings, settingsForClone } from '../../../../src/sys/git/config.ts';
import { createProject } from '../../../support/project.js';

const project = createProject({ '.git/HEAD': '', '../near.git/HEAD': '' });
const top = project.dir;
const near = join(top, '../near.git');
const repository = { top, commonFolder: join(top, '.git') };
symlinkSync(top, join(top, '../link'));

test.each([
  ['user.name', 'Ann', 'Ann'],
  ['core.worktree', top, undefined],
  ['core.fsmonitor', 'true', undefined],
  ['extensions.worktreeconfig', 'true', undefined],
  ['includeif.gitdir:/a.b/.path', '/credentials', undefined],
  ['lfs.storage', 'big', join(top, '.git/big')],
  ['core.hookspath', join(top, '.git/hooks'), '.git/hooks'],
  ['core.hookspath', join(top, '.husky'), '.husky'],
  ['core.hookspath', '/shared/hooks', '/shared/hooks'],
  ['remote.origin.url', 'git@example.com:a/b.git', 'git@example.com:a/b.git'],
  ['remote.origin.url', 'https://example.com/a', 'https://example.com/a'],
  ['remote.origin.url', '~/origin', '~/origin'],
  ['remote.origin.url', 'alias/for/instead-of', 'alias/for/instead-of'],
  ['remote.origin.url', `file://${near}`, `file://${near}`],
  ['remote.origin.url', '../near.git', near],
  ['remote.a.b.pushurl', '../near', join(top, '../near')],
  ['remote.self.url', `${top}/`, '.'],
  ['remote.self.url', `file://${top}/.git`, '.'],
  ['remote.self.url', '../link', '.'],
])('what a clone gets for %s: case %#', (key, value, inClone) => {
  expect(settingsForClone([{ key, value }], [], repository)).toEqual(inClone ? [{ key, value: inClone }] : []);
});

test("a remote that is a linked worktree's first checkout leads to the clone itself", () => {
  const settings = settingsForClone([{ key: 'remote.self.url', value: top }], [], { ...repository, top: project.home });
  expect(settings).toEqual([{ key: 'remote.self.url', value: '.' }]);
});

test('what every repository gets is not repeated, unless the project repeats it', () => {
  const [helper, cleared] = ['store', ''].map((value) => ({ key: 'credential.helper', value }));
  expect(settingsForClone([helper, cleared, helper], [helper], repository)).toEqual([cleared, helper]);
});

test.each([
  { key: 'core.flag' },
  { key: 'credential.helper', value: '' },
  { key: 'alias.odd', value: ' !f() { echo "a\\b" # ; \n\t}; f ' },
  { key: 'http.https://example.com/a.git.extraheader', value: 'AUTHORIZATION: basic x==' },
  { key: 'branch.Say "hi"\\].remote', value: 'é' },
])('git reads back what is written for $key', (setting) => {
  const read = execFileSync('git', ['config', '--file', '-', '--list', '-z'], { input: formatSettings([setting]) });
  expect(String(read)).toBe(`${Object.values(setting).join('\n')}\0`);
});
