import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { byTarget, ending, MEND, markedLoop } from '../../support/marked-files.js';
import { committedLoop } from '../../support/repository.js';

const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0;

/** Makes the project a clone of itself, with two more commits behind it. */
const cloneWith = (flags) => `for n in 1 2; do echo $n >docs/page; git commit -qam "page $n"; done
  git clone -q --bare . ~/origin; git -C ~/origin config uploadpack.allowFilter true
  cd ..; rm -rf project; git clone -q ${flags} "file://$HOME/origin" project`;

const SUBMODULE = `git init -q ~/lib; echo shared >~/lib/file; git -C ~/lib add .; git -C ~/lib commit -qm lib
  git -c protocol.file.allow=always submodule -q add ~/lib lib; git commit -qm lib`;

const CIPHER = `mkdir .git/cipher; echo n-za-m >.git/cipher/key; git config filter.cipher.required true
  for way in clean smudge; do git config filter.cipher.$way 'key=$(cat "$(git rev-parse --git-dir)/cipher/key") && tr a-z "$key"'; done
  echo 'docs/* filter=cipher' >.gitattributes; git add --renormalize .; git add .; git commit -qm cipher`;

const SHAPES = {
  shallow: { prepare: cloneWith('--depth 1'), work: 'git log --oneline | wc -l', sees: '1' },
  partial: { prepare: cloneWith('--filter=blob:none'), work: 'git show HEAD~:docs/page', sees: '1' },
  'partial and sparse': {
    prepare: `${cloneWith('--filter=blob:none --sparse')}; git -C project sparse-checkout set src loops`,
    work: 'ls',
    sees: 'loops src',
  },
  sparse: {
    prepare: 'git sparse-checkout set --sparse-index src loops',
    work: 'ls',
    sees: 'loops src',
  },
  sha256: {
    prepare: 'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm start',
    work: 'git rev-parse --show-object-format',
    sees: 'sha256',
  },
  'a linked worktree, with settings of its own': {
    prepare: `cd ..; mv project first; git -C first worktree add -q -b topic ../project; cd project
      git config extensions.worktreeConfig true; git config --worktree user.name Linked`,
    work: 'git config user.name',
    sees: 'Linked',
  },
  'on a detached HEAD': { prepare: 'git checkout -q --detach', work: 'git log --format=%s', sees: 'start' },
  'kept apart from its git folder': {
    prepare: 'git init -q --separate-git-dir ~/"git: folder"',
    work: 'git log --format=%s',
    sees: 'start',
  },
  'one with a submodule, and submodule.recurse': {
    prepare: `${SUBMODULE}; git config --global submodule.recurse true`,
    work: 'cat lib/file; git submodule update; git status --short',
    sees: 'shared',
  },
  'one with a submodule that is not initialised': {
    prepare: `${SUBMODULE}; git submodule -q deinit lib`,
    work: 'ls -A lib | wc -l',
    sees: '0',
  },
  'one with a required filter, whose key is in the git folder': {
    prepare: CIPHER,
    work: 'cat docs/page; echo abc >docs/page',
    sees: 'text',
    changes: 'docs/page\nsrc/a',
    after: ['cat docs/page; git show HEAD:docs/page', 'abc\nnop'],
  },
  ...(hasLfs && {
    'one with LFS': {
      prepare:
        "git lfs install --local; git lfs track 'docs/*'; git add --renormalize .; git add .; git commit -qm lfs",
      work: 'cat docs/page; echo large >docs/page',
      sees: 'text',
      changes: 'docs/page\nsrc/a',
      after: ['cat docs/page; git show HEAD:docs/page | tail -n 1', 'large\nsize 6'],
    },
  }),
};

test.each(Object.entries(SHAPES))('a change lands in a repository that is %s', async (_, shape) => {
  const { prepare, work, sees, changes = 'src/a', after = ['true', ''] } = shape;
  const worker = `echo $({ ${work}; } 2>&1) >~/seen; ${MEND}`;
  const project = await markedLoop(['a'], { worker }, { files: { 'docs/page': 'text\n' } });
  await project.sh(prepare);
  expect(ending(await project.runOnce())).toBe('done');
  expect(project.noted('seen')).toEqual([sees]);
  expect(await project.sh('git show --format= --name-only; git fsck --no-dangling')).toBe(changes);
  expect([project.read('src/a'), await project.dirt(), await project.sh(after[0])]).toEqual(['good\n', '', after[1]]);
});

test('a fix that adds a file outside a sparse checkout fails alone', async () => {
  const worker = `${MEND}; ${byTarget({ a: 'mkdir extra; echo new >extra/file' })}`;
  const project = await markedLoop(['a', 'b'], { worker });
  await project.sh('git sparse-checkout set src loops');
  const { targets } = await project.runOnce();
  expect(targets['src/a'].reason).toContain('git sparse-checkout add');
  expect(['src/a', 'src/b'].map(project.outcomes)).toEqual([['failed'], ['resolved']]);
});

test('a filter that works only in the project is a broken set-up, with a way out', async () => {
  const files = { '.gitattributes': 'src/* filter=local\n', '.gitignore': 'filter\n', filter: '#!/bin/sh\ncat' };
  const project = await markedLoop(['a'], { worker: MEND }, { files });
  await project.sh('for way in clean smudge; do git config filter.local.$way ./filter; done');
  await project.sh('git config filter.local.required true');
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.ledger()]).toEqual([1, []]);
  expect(stderr).toContain('put "isolation: none" under runtime');
});

test("in a sparse checkout, the user's ignored file is not overwritten", async () => {
  const files = { '.gitignore': '*.log\n', 'notes.log': 'mine\n' };
  // A worker whose own command names the file would not be started.
  const project = await committedLoop(['a'], { worker: 'bash ~/worker' }, { files });
  project.write('../home/worker', 'echo theirs >notes.log; git add -f notes.log; rm todo/a');
  await project.sh('git sparse-checkout set todo loops');
  expect((await project.run()).targets.a).toMatchObject({
    status: 'blocked',
    reason: expect.stringContaining('notes.log'),
  });
  expect(project.read('notes.log')).toBe('mine\n');
});
