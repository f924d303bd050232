import { expect, test } from 'vitest';
import { FIX } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';

/** A loop whose worker runs in a project with an edited, a staged and an untracked file. */
async function dirtyLoop(worker, fields) {
  const project = await committedLoop(['a'], { isolation: 'none', worker }, { files: { notes: 'old\n' }, fields });
  await project.sh('echo edited >notes; echo staged >new; git add new; mkdir drafts; echo untracked >drafts/one');
  project.work = () => project.sh('cat notes new drafts/one');
  return project;
}

test('a worker that discards uncommitted edits stops the run, and undo gives everything back', async () => {
  const project = await dirtyLoop('git reset -q --hard; git clean -qfdx');
  const { exitCode, report } = await project.run();
  expect([exitCode, report.reason]).toEqual([3, expect.stringContaining('on a: new, notes')]);

  const [, command] = /create-loop (undo .*)/.exec(report.reason);
  await project.cli(command.split(' '), { reject: true });
  expect(await project.work()).toBe('edited\nstaged\nuntracked');
  expect(await project.sh('git stash list; git for-each-ref --format="%(refname)"')).toBe('refs/heads/main');
});

test.each([
  ['edits them further', `echo more >>notes; ${FIX}`],
  ['commits them', `${FIX}; git commit -qam mine`],
  ['removes an untracked file', `rm -r drafts; ${FIX}`],
])('a worker that %s does not stop the run', async (_, worker) => {
  expect((await (await dirtyLoop(worker)).run()).exitCode).toBe(0);
});

test("a target's own edits may go", async () => {
  const discovery = { target_discovery_command: 'git diff --name-only' };
  const project = await dirtyLoop('git checkout -q "$LOOP_TARGET_ID"', discovery);
  expect((await project.run()).exitCode).toBe(0);
});

test('undo keeps what it replaces, and leaves a file that was changed after the run', async () => {
  const project = await dirtyLoop(`echo worker | tee notes >new; ${FIX}`);
  await project.run();
  await project.sh('echo later >new');
  const { exitCode, stdout } = await project.cli(['undo']);
  expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/before the run: notes\n.*left alone: new\n/s)]);
  expect(await project.work()).toBe('edited\nlater\nuntracked');
  expect(await project.sh('cd .git/create-loop-snapshots/todo/*; cat replaced/notes before/new')).toBe(
    'worker\nstaged',
  );
});

test('an undo that is killed after its revert has blocked the target already', async () => {
  const project = await committedLoop(['a'], { worker: FIX, guards: [] });
  await project.run();
  const git = await project.sh('command -v git');
  const moved = `[ "$(${git} log -1 --format=%s)" = "todo: undo the change to a" ]`;
  project.write(
    '../home/bin/git',
    `#!/bin/sh\n${git} "$@"; code=$?\nif ${moved}; then kill -9 "$(cat ~/pid)"; fi\nexit $code\n`,
  );
  const undoing = project.cli(['undo'], { env: { PATH: `${project.home}/bin:${project.env.PATH}` } });
  project.write('../home/pid', String(undoing.pid));
  expect((await undoing).signal).toBe('SIGKILL');
  expect((await project.run()).targets.a.status).toBe('blocked');
  expect(await project.subjects()).toEqual(['todo: fix a', 'todo: undo the change to a']);
});
