import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BUBBLEWRAPS, HAS_SANDBOX, withoutBubblewrap } from '../../support/bubblewrap.js';
import { committedLoop } from '../../support/repository.js';

/** It makes sure that it sees the project as it stands, and then spoils files of every kind. */
const spoil = (who) =>
  [
    'grep -q uncommitted edited && test -e ignored/data && test "$(git log -1 --format=%s)" = start',
    'git diff --name-only | grep -qx edited && echo formatted | tee -a edited ignored/data to-edited new >/dev/null',
    `rm -f clean && git add -A && git branch ${who} && git reset -q && echo "${who} ran"`,
  ].join(' && ');

async function dirtyLoop(runtime, fields, arrange) {
  const files = { edited: '', clean: '', 'ignored/data': 'mine', '.gitignore': 'ignored\n' };
  const project = await committedLoop(
    ['a', 'b'],
    { isolation: 'none', sandbox: undefined, ...runtime },
    { fields, files },
  );
  project.write('edited', 'uncommitted\n');
  symlinkSync(project.path('edited'), project.path('to-edited'));
  await arrange(project);
  project.fingerprint = (folder = '.') =>
    project.sh(`find ${folder} \\( -name .loop -o -name .audit \\) -prune -o -type f -exec cksum {} + | sort -k 3`);
  return project;
}

describe.each([...(HAS_SANDBOX ? BUBBLEWRAPS : []), ['no sandbox', withoutBubblewrap]])('with %s', (_, arrange) => {
  const fields = { local_proxy_command: spoil('tests'), evidence_sources: [{ name: 'e', command: spoil('evidence') }] };

  test('what the evidence, the probe and the tests of check write is thrown away', async () => {
    const project = await dirtyLoop({ probe: spoil('probe') }, fields, arrange);
    const before = await project.fingerprint();
    const { exitCode, all } = await project.cli(['check', '--target', 'a']);
    expect([exitCode, all.match(/^\w+ ran$/gm)], all).toEqual([0, ['evidence ran', 'probe ran', 'tests ran']]);
    expect(await project.fingerprint()).toBe(before);
  });

  test('so is what verify and the tests of a diagnostic_only run write', async () => {
    const runtime = { done_when: 'verified', verify: `${spoil('"verify-$LOOP_TARGET_ID"')} && false` };
    const only = { ...fields, target_discovery_command: 'echo a', write_mode: 'diagnostic_only' };
    const project = await dirtyLoop(runtime, only, arrange);
    const before = await project.fingerprint();
    const { exitCode, stderr } = await project.run();
    expect([exitCode, await project.fingerprint()], stderr).toEqual([0, before]);
    expect(stderr).toContain('passed');
  });

  test("a probe's script that opens the state by its own name gets a new copy for each target, even behind a link", async () => {
    const runtime = { probe: './retry', mutable_state: ['queue.json', 'linked/queue.json'] };
    const project = await dirtyLoop(runtime, {}, arrange);
    project.write('queue.json', 'one\n');
    project.write('../live/queue.json', 'two\n');
    project.write('../live/beside', 'three\n');
    symlinkSync('../live', project.path('linked'));
    project.write(
      'retry',
      `#!/bin/sh\necho "read" $(cat queue.json linked/queue.json linked/beside)
      echo gone | tee queue.json linked/queue.json >/dev/null; echo "read $(cat "$LOOP_STATE_DIR/queue.json")"`,
    );
    const before = await project.fingerprint('. ../live');
    const { all } = await project.cli(['check', '--target', 'a', '--target', 'b']);
    expect(all.match(/^read .*/gm), all).toEqual([
      'read one two three',
      'read gone',
      'read one two three',
      'read gone',
    ]);
    expect(await project.fingerprint('. ../live')).toBe(before);
  });
});

test("in a linked worktree, a copy's git commands leave the user's repository alone", async () => {
  const proxy = 'test "$(git branch --show-current)" = side && git commit -q --allow-empty -m spoiled';
  const project = await dirtyLoop({}, { local_proxy_command: proxy }, withoutBubblewrap);
  await project.sh('git worktree add -q -b side ../side');
  const before = await project.fingerprint();
  const { exitCode, all } = await project.cli(['check'], { cwd: project.path('../side') });
  expect([exitCode, await project.fingerprint()], all).toEqual([0, before]);
});
