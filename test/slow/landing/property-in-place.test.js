import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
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
import { ACTIONS, UNCOMMITTED } from '../../support/landing-menus.js';

/** About as many writes and programs as each command takes. */
const STEPS = { run: 70, undo: 14 };

const DISCARDING = ['stash', 'reset hard', 'clean'];
/** The copies are in `.git`, so nothing can be promised of a worker that removes it. */
const OTHERS = Object.keys(ACTIONS).filter((name) => name !== 'remove .git');

const scenario = fc.record({
  workers: fc.oneof(workersOf(DISCARDING), workersOf(OTHERS)),
  parallel: fc.constantFrom(1, 2),
  hasBubblewrap: fc.constantFrom(HAS_SANDBOX, false),
  uncommitted: someUncommitted,
  disk: fc.option(fillingDisk(STEPS.run), { freq: 2 }),
  undoKills: fc.array(fc.integer({ min: 1, max: STEPS.undo }), { minLength: 3, maxLength: 3 }),
});
const cases = sampleCases(scenario, Math.ceil(CASES / 3));
const totals = { cases: 0, damaged: 0, stoppedByFullDisk: 0, undoKills: 0 };

// The ids name no tracked file, so a spec without `isolation` gets `none`.
test.concurrent.each(cases)(
  `seed ${SEED}, case $index: undo gives back uncommitted work in $shape`,
  PATIENCE,
  async (each) => {
    const project = await createCase(each, { runtime: { backoff: '1ms' } });
    const files = ['untracked', 'secret.log', ...each.uncommitted.flatMap((name) => UNCOMMITTED[name].files)];
    const work = () => project.sh(`cd "$ROOT"; cksum ${files.join(' ')} 2>&1 || true`);
    const before = await work();
    const story = [JSON.stringify(each)];
    async function told(running) {
      const result = await running;
      story.push(result.all);
      expect(result.stderr, story.join('\n')).not.toMatch(STACK_TRACE);
      return result;
    }

    const run = () => told(project.cli(['run'], project.inRoot));
    let ended = await (each.disk ? told(onFillingDisk(project, each.disk, ['run'], project.inRoot)) : run());
    if (ended.hasFilled && ended.exitCode === 1) {
      totals.stoppedByFullDisk++;
      ended = await run();
    }
    expect([0, 3, 4], story.join('\n')).toContain(ended.exitCode);
    totals.damaged += Number((await work()) !== before);

    for (const step of each.undoKills)
      if ((await told(killedAt(project, step, ['undo'], project.inRoot))).signal) totals.undoKills++;
    const { exitCode } = await told(project.cli(['undo'], project.inRoot));
    expect([exitCode, await work()], story.join('\n')).toEqual([0, before]);

    totals.cases++;
    rmSync(dirname(project.dir), { recursive: true });
  },
);

afterAll(() => {
  if (process.env.LANDING_CASES) console.log(totals);
  if (totals.cases === cases.length)
    for (const [kind, amount] of Object.entries(totals)) expect(amount, kind).toBeGreaterThan(0);
});
