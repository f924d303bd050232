import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ending, MEND, markedLoop } from '../../support/marked-files.js';
import { until } from '../../support/project.js';

const PROJECT = '~/../project';

/** Variables with which `script` runs just before the first `git merge`, and can call `$git`. */
async function beforeMerge(project, script) {
  const git = await project.sh('command -v git');
  project.write(
    '../bin/git',
    `#!/bin/sh\ngit=${git}\ncase "$*" in *"merge --ff-only"*) if mkdir ~/once 2>/dev/null; then ${script}; fi;; esac\nexec $git "$@"`,
  );
  return { PATH: `${project.path('../bin')}:${process.env.PATH}` };
}

test.each(['index.lock', 'refs/heads/main.lock'])('a change lands once %s is released', async (lock) => {
  const project = await markedLoop(['a'], { worker: `${MEND}; touch ${PROJECT}/.git/${lock}` });
  const run = project.runOnce();
  await until(async () =>
    (await project.sh('cat .loop/todo/runs/*/*.jsonl 2>&1 || true')).includes('"type":"landing"'),
  );
  await sleep(500);
  expect(project.read('src/a')).toBe('BAD\n');
  rmSync(project.path(`.git/${lock}`));
  expect(ending(await run)).toBe('done');
  expect([project.outcomes('src/a'), await project.dirt()]).toEqual([['resolved'], '']);
});

test('a change lands on top of a commit that a person makes at the last moment, and leaves what they have staged', async () => {
  const project = await markedLoop(['a'], { worker: MEND });
  const env = await beforeMerge(project, '$git commit -q --allow-empty -m theirs; touch staged; $git add staged');
  expect(ending(await project.runOnce({ env }))).toBe('done');
  expect([await project.subjects(), await project.dirt()]).toEqual([['theirs', 'todo: fix src/a'], 'A  staged']);
});

test('two loops land on one branch', async () => {
  const meet = 'touch ~/here-${LOOP_TARGET_ID%/*}; until [ -e ~/here-src -a -e ~/here-lib ]; do sleep 0.05; done';
  const files = { 'lib/a': 'BAD', 'lib/b': 'BAD', 'lib/c': 'BAD' };
  const project = await markedLoop(['a', 'b', 'c'], { worker: `${meet}; ${MEND}` }, { files });
  project.configure({}, { loop_slug: 'other', target_discovery_command: 'grep -rl BAD lib || true' });
  await project.sh('git add -A; git commit -qm other');
  const runs = await Promise.all(['todo', 'other'].map((slug) => project.run([slug, '--max-rounds', '1'])));
  expect(runs.map(ending)).toEqual(['done', 'done']);
  expect([(await project.subjects()).length, await project.dirt()]).toEqual([7, '']);
});

test("a loop that starts while another is moving the branch does not take that for a person's changes", async () => {
  const project = await markedLoop(['a'], { worker: MEND }, { files: { '.audit/todo.tsv': '' } });
  project.configure({}, { loop_slug: 'other', target_discovery_command: 'true' });
  await project.sh('git add -A; git commit -qm other');
  // Git changes the files first, and the branch afterwards.
  const halfway = 'for commit; do :; done; $git read-tree -mu $commit; echo >~/halfway';
  const env = await beforeMerge(project, `${halfway}; until [ -e ~/go ]; do sleep 0.05; done`);
  const first = project.run(['todo'], { env });
  await until(() => project.noted('halfway').length > 0);
  let hasEnded = false;
  const second = project.run(['other']).finally(() => (hasEnded = true));
  await until(async () => hasEnded || (await project.sh('ls .git/create-loop-queue')).includes('\n'));
  await project.sh('touch ~/go');
  expect([ending(await first), ending(await second)]).toEqual(['done', 'done']);
});

test('an operation that is under way is refused at the start, with the way to end it', async () => {
  const project = await markedLoop(['a'], { worker: MEND });
  await project.sh(`git checkout -qb topic; echo 1 >file; git add file; git commit -qm one; git format-patch -q -1 -o ~
    git checkout -q main; echo 2 >file; git add file; git commit -qm two`);
  for (const start of ['merge topic', 'rebase topic', 'cherry-pick topic', 'bisect start', 'am ~/*.patch']) {
    await project.sh(`git ${start} || true`);
    const { exitCode, stderr } = await project.run();
    expect([exitCode, project.exists('.loop')]).toEqual([2, false]);
    expect(stderr).toContain(`${start.split(' ')[0]} is under way`);
    await project.sh(/end it with "(.*)"/.exec(stderr)[1]);
  }
});

test.each([
  ['starts a merge', 'git merge --no-ff --no-commit topic'],
  ['checks out another branch', 'git checkout -q topic'],
])('nothing lands, and nothing is charged, once a person %s', async (_, action) => {
  const project = await markedLoop(['a'], { worker: `${MEND}; cd ${PROJECT}; ${action}` });
  await project.sh('git branch topic "$(git commit-tree -p HEAD -m theirs HEAD^{tree})"');
  const run = await project.runOnce();
  expect(run.exitCode, run.stderr).toBe(3);
  expect(project.outcomes('src/a')).not.toContain('failed');
  expect(await project.sh('git log --all --format=%s | sort; cat src/a')).toBe('start\ntheirs\nBAD');
});
