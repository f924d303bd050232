import { namesOf } from '../../measure/tests/describe.ts';
import { idOfTest, type TestResult, testsIn } from '../../measure/tests/results.ts';
import { allIn } from '../../measure/tests/suite.ts';
import { targetsIn } from '../change.ts';
import { type Refusal, refusal } from '../refusal.ts';
import type { Stack } from '../stack.ts';
import type { StackDiscovery, StackOutcome } from '../stack-discovery.ts';
import { attribute, flakyAmong, passingOnBase, type Sides, unsteadyAmong } from '../tests/attribute.ts';
import { rerunOn } from '../tests/of-discovery.ts';
import type { GateEnv } from './gate.ts';
import { refusalByTests, unexplainedNotice } from './tests.ts';

// What the discovery gate does beside the ratchet, if discovery runs tests. It may correct the stack's outcome.

const sidesOf = ({ top }: Stack, { base }: StackDiscovery, { clean, context, signal }: GateEnv): Sides => ({
  base: rerunOn(base, clean, context, signal),
  change: rerunOn(top, clean, context, signal),
});

const as = (status: TestResult['status'], tests: TestResult[]): TestResult[] =>
  tests.map((test) => ({ ...test, status }));

/** A test that passed without the stack must run and pass with it. */
export async function refusalForRegressions(
  stack: Stack,
  { tests: compared }: StackOutcome,
  discovery: StackDiscovery,
  env: GateEnv,
  isAlone: boolean,
): Promise<Refusal | undefined> {
  const { tests, workspace, signal } = env;
  const regressions = compared?.regressions ?? [];
  if (regressions.length === 0) return undefined;
  if (!isAlone) return refusalByTests(regressions);
  const key = `discovery ${discovery.base.tree} ${stack.top.tree}`;
  if (tests.refusals.has(key)) return tests.refusals.get(key);
  const { broken, flaky, failing, unexplained } = await workspace.activity.inQuiet(signal, () =>
    attribute(regressions, sidesOf(stack, discovery, env)),
  );
  tests.memory.noteFlaky(flaky.map(({ old }) => old));
  if (broken.length > 0) return tests.refusals.set(key, refusalByTests(broken)).get(key);
  if (unexplained.length > 0) tests.warn(unexplainedNotice(stack, refusalByTests(unexplained).why));
  discovery.correct(stack, {
    before: as(
      'failed',
      failing.map(({ old }) => old),
    ),
    after: as(
      'passed',
      unexplained.map(({ test }) => test),
    ),
  });
  return undefined;
}

/**
 * Sets aside the flaky among the tests that the stack is meant to mend or seems to have mended, and takes from its outcome
 * those that do not pass twice. The refusal is for a stack that has nothing else to show.
 */
export async function withdrawFalseCredit(
  stack: Stack,
  { tests: compared }: StackOutcome,
  discovery: StackDiscovery,
  env: GateEnv,
): Promise<Refusal | undefined> {
  if (!compared) return undefined;
  const {
    tests: { memory },
    workspace: { activity },
    once,
    signal,
  } = env;
  const { base, change } = sidesOf(stack, discovery, env);
  const findings = targetsIn(stack.parts).flatMap(({ id }) => discovery.before.targets.get(id)?.findings ?? []);
  const own = allIn(testsIn({ findings, passed: [], silenced: [] })).filter(({ failsToLoad }) => !failsToLoad);
  const failing = [...own, ...compared.recoveries.map(({ old }) => old)].filter((test) => !memory.isFlaky(test));
  const timesFailed = failing.reduce((least, test) => Math.min(least, memory.timesFailed(test)), Infinity);
  const flaky = await flakyAmong(failing, base, timesFailed);
  memory.noteFlaky(flaky);
  memory.noteSteady(failing.filter((test) => !flaky.includes(test)));

  const mended = compared.recoveries.flatMap(({ old, test }) => (memory.isFlaky(old) ? [] : test));
  const unsteady = await once(['unsteady', stack.top.tree], async () => {
    const started = activity.mark();
    const first = await unsteadyAmong(mended, change);
    return first.length === 0 || started.wasQuiet()
      ? first
      : activity.inQuiet(signal, () => unsteadyAmong(first, change));
  });
  const doubtful = compared.recoveries.filter(({ test }) => unsteady.some((each) => idOfTest(each) === idOfTest(test)));
  const alsoFlaky = await passingOnBase(
    doubtful.map(({ old }) => old),
    base,
  );
  memory.noteFlaky(alsoFlaky);
  flaky.push(...alsoFlaky);
  discovery.correct(stack, { before: [], after: as('failed', unsteady) });
  const code = 'no_progress';
  if (flaky.length > 0)
    return refusal('flaky test', `${namesOf(flaky)} is flaky, and also passes without it.`, { code });
  if (unsteady.length === 0) return undefined;
  return refusal('still present', `${namesOf(unsteady)} passed with it once, and then failed again.`, { code });
}
