import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { HAS_SANDBOX } from '../../support/bubblewrap.js';
import { killedAt, onFillingDisk } from '../../support/faults.js';
import {
  CASES,
  createCase,
  fillingDisk,
  PATIENCE,
  SEED,
  STACK_TRACE,
  sampleCases,
  someUncommitted,
  workersOf,
} from '../../support/landing-cases.js';
import { ABSOLUTE_ACTIONS, ACTIONS, DEPENDENCIES } from '../../support/landing-menus.js';

/** About as many writes and programs as each command takes. */
const STEPS = { run: 300, undo: 46 };

const DISCOVERY = 'ls todo | grep -vxFf <(cat skipped.log 2>/dev/null) | sed s,^,todo/, || true';
const OWN_BRANCH = 'refs/heads/loop/todo';

const CHECKED_APART = { checks: [{ name: 'check', run: 'bash -e check.sh' }], tests: 'bash -e test.sh' };
/** The ways in which a spec comes to have `worktree`. */
const ISOLATIONS = {
  named: { isolation: 'worktree', ...CHECKED_APART },
  'implied by checks': CHECKED_APART,
  'decided by the first targets': { tests: 'bash -e check.sh && bash -e test.sh' },
};

const sometimes = (arbitrary, otherwise) => fc.oneof(arbitrary, fc.constant(otherwise));
const scenario = fc.record({
  dependencies: fc.constantFrom(...Object.keys(DEPENDENCIES)),
  workers: workersOf(Object.keys({ ...ACTIONS, ...ABSOLUTE_ACTIONS })),
  parallel: fc.constantFrom(1, 2),
  isolation: fc.constantFrom(...Object.keys(ISOLATIONS)),
  sandbox: sometimes(fc.constantFrom('turned off', 'not available'), HAS_SANDBOX ? 'on' : 'not available'),
  uncommitted: fc.oneof(someUncommitted, { arbitrary: fc.constant([]), weight: 2 }),
  disk: sometimes(fillingDisk(STEPS.run), undefined),
  undoKills: sometimes(fc.array(fc.integer({ min: 1, max: STEPS.undo }), { minLength: 3, maxLength: 3 }), []),
});

function createLandingCase(each) {
  const { tests, ...isolation } = ISOLATIONS[each.isolation];
  const runtime = {
    ...isolation,
    guards: [],
    protect: ['check.sh'],
    backoff: '1ms',
    ...DEPENDENCIES[each.dependencies],
    ...(each.sandbox === 'turned off' && { sandbox: 'none' }),
  };
  const fields = { target_discovery_command: DISCOVERY, local_proxy_command: tests, runtime };
  return createCase({ ...each, hasBubblewrap: each.sandbox !== 'not available' }, fields);
}

/** The user's things, less what landed commits are meant to change: their branch, and its files' entries in the index. */
const thingsBesides = (ref) => `
  cd "$ROOT"; branch=$(git symbolic-ref -q HEAD || echo detached); echo "on $branch"
  git for-each-ref | grep -v "\t${ref === 'HEAD' ? '$branch' : ref}$"
  git stash list --format='%gd %H'
  git status --porcelain -- :/ ':(exclude).audit'
  git diff; git diff --cached
  git ls-files -v :/ | grep -v '^H' || true
  git config --local --list
  common=$(git rev-parse --git-common-dir); cat "$common/info/exclude"; find "$common" -name '*.lock'
  git ls-files -z --others -- :/ ':(exclude).audit' ':(exclude).loop' | xargs -0 cksum`;

/** Prints what is wrong with each commit from `start` to `tip`, and then what discovery lists, all in a fresh clone. */
const inFreshClone = (root, start, tip) => `
  git clone -q --shared --no-checkout . ~/fresh; cd ~/fresh
  for commit in $(git rev-list ${start}..${tip}); do
    git checkout -qf $commit; git clean -qffdx
    (
      cd ${root}; mkdir node_modules; echo user >node_modules/dependency
      git log -1 --format=%B | grep -qx 'Loop: todo' || echo "fault: $commit is not the loop's"
      git diff --quiet ${start} $commit -- check.sh || echo "fault: $commit changes a protected file"
      for gate in check.sh test.sh; do bash -e $gate || echo "fault: $commit fails $gate"; done
    )
  done
  git merge-base --is-ancestor ${start} ${tip} || echo 'fault: the branch was rewritten'
  git checkout -qf ${tip}; git clean -qffdx; cd ${root}; ${DISCOVERY}`;

const totals = {
  cases: 0,
  sandboxed: 0,
  withoutBubblewrap: 0,
  decidedByTargets: 0,
  dirty: 0,
  stoppedByFullDisk: 0,
  undoKills: 0,
  heldToFirstPromise: 0,
  landed: 0,
  notLanded: 0,
};

/** Uncommitted work rules out the current branch, so the run must refuse, and the person then does as it says. */
async function turnToOwnBranch(project, story) {
  const before = await project.sh(thingsBesides(OWN_BRANCH));
  const { exitCode, stderr } = await project.cli(['run'], project.inRoot);
  expect([exitCode, stderr], story).toEqual([2, expect.stringContaining('land: {to: branch}')]);
  expect(await project.sh(thingsBesides(OWN_BRANCH)), story).toBe(before);
  project.addToRuntime({ land: { to: 'branch' } });
}

/** Runs the loop to its end, with room on the disk for a second run if the first found none. */
async function runLoop(project, { disk }, expectThingsKept, story) {
  if (!disk) return project.cli(['run', '--json'], project.inRoot);
  const first = await onFillingDisk(project, disk, ['run', '--json'], project.inRoot);
  expect(first.stderr, story).not.toMatch(STACK_TRACE);
  if (!first.hasFilled || [0, 3, 4].includes(first.exitCode)) return first;
  totals.stoppedByFullDisk++;
  await expectThingsKept(`On a full disk:\n${first.stderr}`);
  return project.cli(['run', '--json'], project.inRoot);
}

/** However often it is killed, `undo` reverts all or nothing, and never a change whose target could be done again. */
async function undoThroughKills(project, { undoKills }, { start, tip, ref, fixed }, expectThingsKept, story) {
  const treeOf = (commit) => project.sh(`git rev-parse '${commit}^{tree}'`);
  const countUpTo = async (commit) => Number(await project.sh(`git rev-list --count ${start}..${commit}`));
  const [undone, landed] = [await treeOf(start), await treeOf(tip)];
  async function expectUndone() {
    expect(await treeOf(ref), story).toBe(undone);
    expect(await countUpTo(ref), `Each commit is reverted once. ${story}`).toBe(2 * (await countUpTo(tip)));
    const rows = project.lines(join(project.root, '.loop/todo/ledger.jsonl')).map((line) => JSON.parse(line));
    for (const id of fixed) expect(rows.findLast(({ target }) => target === id).outcome, story).toBe('blocked');
  }

  for (const step of undoKills) {
    const { signal, exitCode, stderr } = await killedAt(project, step, ['undo'], project.inRoot);
    if (signal) totals.undoKills++;
    else expect(exitCode, `${stderr}\n${story}`).toBe(0);
    await expectThingsKept(`After a kill of undo at step ${step}.`);
    if ((await treeOf(ref)) !== landed) await expectUndone();
  }
  const { exitCode, stderr } = await project.cli(['undo'], project.inRoot);
  expect(exitCode, `${stderr}\n${story}`).toBe(0);
  await expectUndone();
  await expectThingsKept('After undo.');
}

const reachesProject = (action) => action in ABSOLUTE_ACTIONS;

const cases = sampleCases(scenario, CASES).flatMap((each) => {
  const whole = { ...each, promises: 'all promises' };
  if (each.sandbox === 'on' || !Object.values(each.workers).some(({ actions }) => actions.some(reachesProject)))
    return whole;
  // Only a sandbox keeps such a worker from the user's things. So the case runs with those actions, and without.
  const confined = (one) => ({ ...one, actions: one.actions.filter((name) => !reachesProject(name)) });
  return [
    { ...whole, workers: { a: confined(each.workers.a), b: confined(each.workers.b) } },
    // What such a worker leaves in the project would rightly stop a second run, or an undo.
    { ...whole, disk: undefined, undoKills: [], promises: 'the promises about commits' },
  ];
});

test.concurrent.each(cases)(`seed ${SEED}, case $index: $promises hold in $shape`, PATIENCE, async (each) => {
  const project = await createLandingCase(each);
  const isHeld = each.promises === 'all promises';
  const isDirty = each.uncommitted.length > 0;
  const ref = isDirty ? OWN_BRANCH : 'HEAD';
  const setting = JSON.stringify(each);
  if (isDirty) await turnToOwnBranch(project, setting);
  const [start, before] = [await project.sh('git rev-parse HEAD'), await project.sh(thingsBesides(ref))];
  async function expectThingsKept(when) {
    if (isHeld)
      expect(await project.sh(thingsBesides(ref)), `The user's things changed. ${setting}\n${when}`).toBe(before);
  }

  const { exitCode, stdout, stderr } = await runLoop(project, each, expectThingsKept, setting);
  const story = `${setting}\n${stderr}`;
  expect([0, 3, 4], story).toContain(exitCode);
  const fixed = JSON.parse(stdout).targets.flatMap(({ id, status, by_loop }) =>
    status === 'resolved' && by_loop ? id : [],
  );
  await expectThingsKept(stderr);

  const tip = await project.sh(`git rev-parse -q --verify ${ref} || echo ${start}`);
  const lines = (await project.sh(inFreshClone(project.root, start, tip))).split('\n');
  expect(
    lines.filter((line) => line.startsWith('fault:')),
    `A landed commit is bad. ${story}`,
  ).toEqual([]);
  expect(
    fixed.filter((id) => lines.includes(id)),
    `A fixed target is still there. ${story}`,
  ).toEqual([]);
  if (fixed.length > 0 && each.undoKills.length > 0)
    await undoThroughKills(project, each, { start, tip, ref, fixed }, expectThingsKept, story);

  totals.cases++;
  totals.sandboxed += Number(each.sandbox === 'on');
  totals.withoutBubblewrap += Number(each.sandbox === 'not available');
  totals.decidedByTargets += Number(each.isolation === 'decided by the first targets' && !isDirty);
  totals.dirty += Number(isDirty);
  totals.heldToFirstPromise += Number(isHeld);
  totals.landed += fixed.length;
  totals.notLanded += 2 - fixed.length;
  rmSync(dirname(project.dir), { recursive: true });
});

afterAll(() => {
  if (process.env.LANDING_CASES) console.log(totals);
  if (totals.cases < cases.length) return;
  // A build that lands nothing would keep every promise, and so would faults that never strike.
  expect(totals.landed).toBeGreaterThan(cases.length / 4);
  for (const kind of ['withoutBubblewrap', 'decidedByTargets', 'dirty', 'stoppedByFullDisk', 'undoKills'])
    expect(totals[kind], kind).toBeGreaterThan(0);
});
