import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { HAS_SANDBOX } from '../../support/bubblewrap.js';
import { ABSOLUTE_ACTIONS, ACTIONS, DEPENDENCIES, SHAPES } from '../../support/landing-menus.js';
import { ANSWERS, createProject } from '../../support/project.js';

const CASES = Number(process.env.LANDING_CASES ?? 13);
const SEED = Number(process.env.LANDING_SEED ?? 1);

const DISCOVERY = 'ls todo | grep -vxFf <(cat skipped.log 2>/dev/null) || true';
const gate = (prefix) => `for file in ${prefix}-*; do [ ! -e "$file" ] || . "./$file"; done\n`;
const SCRIPTS = { ...ACTIONS, ...ABSOLUTE_ACTIONS };

/** The fix comes before the action with the number `fixAt`, or after them all. */
const worker = fc.record({
  actions: fc.array(fc.constantFrom(...Object.keys(SCRIPTS)), { minLength: 1, maxLength: 4 }),
  fixAt: fc.option(fc.nat(4), { freq: 6 }),
});
const scenario = fc.record({
  dependencies: fc.constantFrom(...Object.keys(DEPENDENCIES)),
  workers: fc.record({ a: worker, b: worker }),
  parallel: fc.constantFrom(1, 2),
  wantsSandbox: fc.boolean(),
});

function scriptOf({ actions, fixAt }) {
  const lines = actions.map((name) => `(${SCRIPTS[name]})`);
  return (fixAt === null ? lines : lines.toSpliced(fixAt, 0, 'rm "todo/$ID"')).join('\n');
}

async function createCase({ shape, dependencies, workers, parallel }, isSandboxed) {
  const { root = '.', init = '', script = '' } = SHAPES[shape];
  const runtime = {
    isolation: 'worktree',
    guards: [],
    worker: 'ID=$LOOP_TARGET_ID bash ~/"$LOOP_TARGET_ID"',
    checks: [{ name: 'check', run: 'bash -e check.sh' }],
    protect: ['check.sh'],
    max_rounds: 1,
    parallel,
    ...DEPENDENCIES[dependencies],
    ...(!isSandboxed && { sandbox: 'none' }),
  };
  const fields = { target_discovery_command: DISCOVERY, local_proxy_command: 'bash -e test.sh' };
  const files = {
    'loops/todo.loop.yaml': JSON.stringify({ version: 1, root: '..', ...ANSWERS, ...fields, runtime }),
    'todo/.keep': '',
    'todo/a': 'a',
    'todo/b': 'b',
    'docs/far': '',
    'check.sh': gate('checked'),
    'test.sh': gate('tested'),
    '.gitignore': '*.log\nnode_modules\n',
    notes: '',
  };
  const project = createProject();
  for (const [name, content] of Object.entries(files)) project.write(join(root, name), content);
  for (const [id, each] of Object.entries(workers)) project.write(`../home/${id}`, scriptOf(each));
  Object.assign(project.env, { PROJECT: project.dir, ROOT: project.path(root) });
  await project.sh(`
    git init -q ${init}; git add -A; git commit -qm first; git tag first
    git checkout -qb side; touch side; git add side; git commit -qm side; git checkout -q main
    for name in second third; do echo $name >$name; git add $name; git commit -qm $name; done
    ${script}
    cd "$ROOT"; echo stashed >>notes; git stash -q
    mkdir node_modules; echo user | tee node_modules/dependency secret.log >untracked`);
  return { project, root };
}

/** The user's things, less what landed commits are meant to change: the branch, and its files' entries in the index. */
const THINGS = `
  branch=$(git symbolic-ref -q HEAD || echo detached); echo "on $branch"
  git for-each-ref | grep -v "\t$branch$"
  git stash list --format='%gd %H'
  git status --porcelain -- :/ ':(exclude).audit'
  git ls-files -v :/ | grep -v '^H' || true
  git config --local --list
  common=$(git rev-parse --git-common-dir); cat "$common/info/exclude"
  git ls-files -z --others -- :/ ':(exclude).audit' ':(exclude).loop' | xargs -0 cksum`;

/** Prints what is wrong with each commit since `$START`, and then what discovery lists, all in a fresh clone. */
const inFreshClone = (root) => `
  tip=$(git rev-parse HEAD); git clone -q --shared --no-checkout . ~/fresh; cd ~/fresh
  for commit in $(git rev-list $START..$tip); do
    git checkout -qf $commit; git clean -qffdx
    (
      cd ${root}; mkdir node_modules; echo user >node_modules/dependency
      git log -1 --format=%B | grep -qx 'Loop: todo' || echo "fault: $commit is not the loop's"
      git diff --quiet $START $commit -- check.sh || echo "fault: $commit changes a protected file"
      for gate in check.sh test.sh; do bash -e $gate || echo "fault: $commit fails $gate"; done
    )
  done
  git merge-base --is-ancestor $START $tip || echo 'fault: the branch was rewritten'
  git checkout -qf $tip; git clean -qffdx; cd ${root}; ${DISCOVERY}`;

const totals = { cases: 0, sandboxed: 0, heldToFirstPromise: 0, landed: 0, notLanded: 0 };

const reachesProject = (action) => action in ABSOLUTE_ACTIONS;

// Every shape comes up in turn, so that even a short run has them all.
const shapes = Object.keys(SHAPES);
const cases = fc
  .sample(fc.noBias(scenario), { seed: SEED, numRuns: CASES })
  .map((each, index) => ({ index, shape: shapes[index % shapes.length], ...each }))
  .flatMap((each) => {
    const isSandboxed = each.wantsSandbox && HAS_SANDBOX;
    const whole = { ...each, isSandboxed, promises: 'all promises' };
    if (isSandboxed || !Object.values(each.workers).some(({ actions }) => actions.some(reachesProject))) return whole;
    // Only a sandbox keeps such a worker from the user's things. So the case runs with those actions, and without.
    const confined = (one) => ({ ...one, actions: one.actions.filter((name) => !reachesProject(name)) });
    return [
      { ...whole, workers: { a: confined(each.workers.a), b: confined(each.workers.b) } },
      { ...whole, promises: 'the promises about commits' },
    ];
  });

test.each(cases)(`seed ${SEED}, case $index: $promises hold in $shape`, async (each) => {
  const { isSandboxed } = each;
  const { project, root } = await createCase(each, isSandboxed);
  const things = () => project.sh(`cd "$ROOT"; ${THINGS}`);
  const [start, before] = [await project.sh('git rev-parse HEAD'), await things()];

  const { exitCode, stdout, stderr } = await project.cli(['run', '--json'], { cwd: project.path(root) });
  const story = `${JSON.stringify(each)}\n${stderr}`;
  expect([0, 3, 4], story).toContain(exitCode);
  const fixed = JSON.parse(stdout).targets.flatMap(({ id, status, by_loop }) =>
    status === 'resolved' && by_loop ? id : [],
  );

  const isHeld = each.promises === 'all promises';
  if (isHeld) expect(await things(), `The user's things changed. ${story}`).toBe(before);

  const lines = (await project.sh(`START=${start}; ${inFreshClone(root)}`)).split('\n');
  expect(
    lines.filter((line) => line.startsWith('fault:')),
    `A landed commit is bad. ${story}`,
  ).toEqual([]);
  expect(
    fixed.filter((id) => lines.includes(id)),
    `A fixed target is still there. ${story}`,
  ).toEqual([]);

  totals.cases++;
  totals.sandboxed += Number(isSandboxed);
  totals.heldToFirstPromise += Number(isHeld);
  totals.landed += fixed.length;
  totals.notLanded += 2 - fixed.length;
  rmSync(dirname(project.dir), { recursive: true });
});

afterAll(() => {
  if (process.env.LANDING_CASES) console.log(totals);
  // A build that lands nothing would keep every promise.
  if (totals.cases === cases.length) expect(totals.landed).toBeGreaterThan(cases.length / 4);
});
