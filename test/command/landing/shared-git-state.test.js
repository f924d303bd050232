import { expect, test } from 'vitest';
import { byTarget, ending, MEND, markedLoop } from '../../support/marked-files.js';

const USERS_STATE = `git for-each-ref | grep -v refs/heads/main; git stash list; cat .git/config .git/info/exclude
  ls .git/hooks; git worktree list | wc -l; git ls-files -v notes; cat notes untracked`;

test("a worker's stash, refs, config and hooks are its own, and the next worker starts without them", async () => {
  const worker = byTarget({
    a: `set +e; git stash; git stash pop; git stash clear; git branch -D topic; git tag -d v1; git tag mine; ${MEND}`,
    b: `git config user.name Worker; git remote add other ~/other; git update-index --assume-unchanged notes
      echo src >>"$(git rev-parse --git-path info/exclude)"; touch "$(git rev-parse --git-path hooks)/pre-push"
      git worktree add -q ~/extra; git reflog expire --expire=now --all; git gc -q --prune=now; ${MEND}`,
    c: `(git config user.name; git tag; git remote; git branch --list topic) >~/seen; ${MEND}`,
  });
  const project = await markedLoop(['a', 'b', 'c'], { worker }, { files: { notes: 'committed\n' } });
  await project.sh('git branch topic; git tag v1; echo stashed >notes; git stash -q; echo mine >untracked');
  const before = await project.sh(USERS_STATE);

  expect(ending(await project.runOnce())).toBe('done');
  expect(await project.sh(USERS_STATE)).toBe(before);
  expect(await project.sh('git diff --name-only v1; git log --format=%an | sort -u; git fsck --no-dangling')).toBe(
    'src/a\nsrc/b\nsrc/c\nTest',
  );
  expect(project.noted('seen')).toEqual(['Test', 'v1', '  topic']);
});

test.each(['worktree', 'scratch'])(
  'with %s, neither the variables of a hook nor a setting leads a worker to the project',
  async (isolation) => {
    const worker = `${MEND}; git commit -qam mine; git config mine.key yes; touch ~/done
      git push -q self HEAD:refs/pushed/one; git push -q linked HEAD:refs/pushed/two`;
    const fields = { target_discovery_command: isolation === 'scratch' ? '[ -e ~/done ] || echo src/a' : undefined };
    const project = await markedLoop(['a'], { worker, isolation }, isolation === 'scratch' ? { fields } : {});
    await project.sh(
      'git config core.worktree "$PWD"; ln -s "$PWD" ~/link; git remote add self "$PWD/.git"; git remote add linked ~/link',
    );
    const config = project.read('.git/config');
    const env = {
      GIT_DIR: project.path('.git'),
      GIT_WORK_TREE: project.dir,
      GIT_INDEX_FILE: project.path('.git/index'),
      GIT_OBJECT_DIRECTORY: project.path('.git/objects'),
    };

    expect(ending(await project.runOnce({ env }))).toBe('done');
    expect(await project.subjects()).toEqual(isolation === 'scratch' ? [] : ['todo: fix src/a']);
    expect(await project.sh('git for-each-ref --format="%(refname)"')).toBe('refs/heads/main');
    expect([project.read('.git/config'), await project.dirt()]).toEqual([config, '']);
  },
);
