import { expect, test } from 'vitest';
import { runWorkerTable } from '../../support/worker-table.js';

/** `old` is before the user's last commit, `side` leaves from there, and the remote has a commit that the project lacks. */
const prepare = `
  seq 20 >long; echo one >short; echo kept >kept.log; echo '*.log' >.gitignore; git add -Af; git commit -qm old; git tag old
  git checkout -qb side; echo side >side; git add -A; git commit -qm side
  git checkout -qb clash old; echo clash >short; git commit -qam clash; git checkout -q main
  sed -i.log 1s/.*/user/ long; echo two >short; echo user >user; git add -A; git commit -qm user
  git clone -q . ~/remote; git remote add origin "file://$HOME/remote"
  cd ~/remote; echo remote >remote; git add -A; git commit -qm remote`;

const OWN = 'echo $LOOP_TARGET_ID >>own';
const COMMIT = 'git add -A; git commit -qm mine';
const UNCLEAR = expect.stringMatching(/the worker moved HEAD.*short/);

const ROWS = [
  ['resets hard', 'git reset -q --hard old; fix', []],
  ['resets hard by one commit, and commits', `git reset -q --hard HEAD~; fix; ${COMMIT}`, []],
  ['resets hard, and edits a file of the last commit', 'git reset -q --hard old; echo end >>long; fix', ['M long']],
  ['resets hard, and rewrites a line of the last commit', 'git reset -q --hard old; echo 3 >short; fix', UNCLEAR],
  ['resets softly', 'git reset -q --soft old; fix', []],
  ['resets softly, and rewrites a line of the last commit', 'git reset -q --soft old; echo 4 >short; fix', ['M short']],
  ['resets its index', 'git reset -q old; fix', []],
  ['resets hard, then softly back', 'tip=$(git rev-parse HEAD); git reset -q --hard HEAD~; git reset -q $tip; fix', []],
  ['amends', `fix; ${OWN}; git add -A; git commit -q --amend -m mine`, ['M own']],
  ['squashes its commits', `${OWN}; ${COMMIT}; fix; ${COMMIT}; git reset -q --soft HEAD~2; ${COMMIT}`, ['M own']],
  ['checks out another branch', `git checkout -q side; ${OWN.replace('own', 'new')}; fix`, ['A new']],
  ['looks at another branch, and comes back', `git checkout -q side; git checkout -q main; ${OWN}; fix`, ['M own']],
  ['starts a branch with no history', `git checkout -q old; git checkout -q --orphan new; fix; ${COMMIT}`, []],
  ['leaves such a branch unborn', 'git checkout -q old; git checkout -q --orphan new; fix', []],
  ['merges', `git merge -q --no-edit side; ${OWN}; fix`, ['M own']],
  ['commits, and then merges', `${OWN}; fix; ${COMMIT}; git merge -q --no-edit side`, ['M own']],
  ['leaves a merge unfinished', 'git merge -q --no-commit side; fix', []],
  ['leaves a merge in conflict', 'git merge -q clash || fix', UNCLEAR],
  ['merges, and then squashes', `git merge -q --no-edit side; git reset -q --soft main; fix; ${COMMIT}`, []],
  ['merges, and squashes onto an older commit', `git merge -q --no-edit side; git reset -q --soft old; fix`, []],
  [
    'merges a branch of its own',
    `git checkout -qb b; ${OWN}; ${COMMIT}; git checkout -q main; git merge -q --no-ff --no-edit b; fix`,
    ['M own'],
  ],
  [
    'merges from a worktree of its own',
    `git worktree add -qb b ~/tree; (cd ~/tree; ${OWN}; ${COMMIT}); git merge -q b; fix`,
    ['M own'],
  ],
  ['pulls', 'git pull -q --no-rebase --no-edit origin main; fix', []],
  ['pulls from a URL with a rebase', `fix; ${COMMIT}; git pull -q --rebase "file://$HOME/remote" main`, []],
  ['rebases', `fix; ${COMMIT}; git rebase -q side`, []],
  ['commits and pushes', `${OWN}; fix; ${COMMIT}; git push -q origin HEAD:refs/heads/mine; git fetch -q`, ['M own']],
  ['commits, and empties its reflog', `${OWN}; fix; ${COMMIT}; git reflog expire --expire=all --all`, ['M own']],
  ['stashes something else', `${OWN}; git stash -q; fix`, []],
  ['removes .git', `rm -rf .git; ${OWN}; fix`, ['M own']],
  ['resets hard, and removes .git', 'git reset -q --hard HEAD~; rm -rf .git; fix', []],
  ['starts a new repository', `rm -rf .git; git init -q; ${OWN}; fix; ${COMMIT}`, ['M own']],
  ['leaves a lock and a broken index', 'echo junk >.git/index; touch .git/index.lock; fix', []],
];

const outcomeOf = runWorkerTable(ROWS, { prepare, files: { own: '' } });

test.each(ROWS)('only its own edits land when a worker %s', async (name, _, landed) => {
  expect((await outcomeOf(name)).landed).toEqual(landed);
});

test("an edit to a file of the user's last commit keeps that commit's lines", async () => {
  const { show } = await outcomeOf('resets hard, and edits a file of the last commit');
  expect(await show('long')).toMatch(/^user\n2\n.*\n20\nend$/s);
});

test('edits that cannot be told apart are kept as a patch', async () => {
  const { project, patch } = await outcomeOf('resets hard, and rewrites a line of the last commit');
  expect(project.read(patch)).toContain('\n+3\n');
});
