import { afterAll, expect, test } from 'vitest';
import { fastForward } from '../../../../src/sys/git/fast-forward.ts';
import { Git } from '../../../../src/sys/git/git.ts';
import { openRepository, tipOf } from '../../../../src/sys/git/repository.ts';
import { Processes } from '../../../../src/sys/processes/processes.ts';
import { createProject } from '../../../support/project.js';

const processes = new Processes();
afterAll(() => processes.close());

/** A project with a change to land. `beforeMerge` runs in the shell that then becomes `git merge`. */
async function projectWithChange({ beforeMerge = ':', prepare = '' } = {}) {
  const project = createProject({ a: 'old', gone: 'old', notes: '' });
  const real = await project.sh(`git init -q; git add -A; git commit -qm start
    git checkout -qb change; echo new >a; echo new >added; git rm -q gone; seq 9999 >large; git add -A; git commit -qm change
    git checkout -q main; echo mine >notes; git add notes; ${prepare}
    command -v git`);
  project.write(
    '../bin/git',
    `#!/bin/sh\ngit=${real}\ncase "$*" in *--ff-only*) ${beforeMerge};; esac\nexec $git "$@"`,
  );
  const env = { ...project.env, PATH: `${project.path('../bin')}:${process.env.PATH}` };
  const git = new Git(processes, { cwd: project.dir, env });
  const repository = await openRepository(git, 'The test');
  const [tip, commit] = (await project.sh('git rev-parse HEAD change')).split('\n');
  const land = () => fastForward(git, repository, tip, commit, new AbortController().signal);
  const state = () => project.sh('git for-each-ref; git status --porcelain; cat a gone');
  return { project, git, repository, tip, commit, land, state };
}

test.each([
  ['a branch', ''],
  ['a branch with = in its name', 'git branch -m a=b'],
  ['a detached HEAD', 'git checkout -q --detach'],
])("a change lands on %s, and ORIG_HEAD stays the person's", async (_, prepare) => {
  const { project, commit, land } = await projectWithChange({ prepare: `git update-ref ORIG_HEAD change; ${prepare}` });
  expect(await land()).toEqual({ outcome: 'done' });
  expect(await project.sh('git rev-parse HEAD ORIG_HEAD; git status --porcelain')).toBe(
    `${commit}\n${commit}\nM  notes`,
  );
});

test('a branch that is checked out at the last moment is not moved', async () => {
  const { land, state } = await projectWithChange({
    prepare: 'git branch other',
    beforeMerge: '$git checkout -q other',
  });
  const before = await state();
  expect(await land()).toEqual({ outcome: 'branch_changed' });
  expect(await state()).toBe(before);
});

test.each([
  // A limit on file size fails a write partway, as a full disk does.
  ['a file', 'trap "" XFSZ; ulimit -f 8'],
  ['the branch', '$git read-tree -mu HEAD change; echo "fatal: couldn\'t write main.lock" >&2; exit 128'],
])('when there is no room to write %s, the checkout is as it was', async (_, beforeMerge) => {
  const { land, state } = await projectWithChange({ beforeMerge });
  const before = await state();
  expect(await land()).toMatchObject({ outcome: 'busy' });
  expect(await state()).toBe(before);
});

test('an edit made at the last moment is kept', async () => {
  const { project, land } = await projectWithChange({ beforeMerge: 'printf mine >a' });
  expect(await land()).toMatchObject({ outcome: 'refused' });
  expect([project.read('a'), project.exists('.git/ORIG_HEAD')]).toEqual(['mine', false]);
});

test('a branch that has been renamed is named', async () => {
  const { project, git, repository } = await projectWithChange();
  await project.sh('git branch -m trunk');
  await expect(tipOf(git, repository)).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('The branch main has been renamed or deleted'),
  });
});
