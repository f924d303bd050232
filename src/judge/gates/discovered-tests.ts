import { namesOf } from '../../measure/tests/describe.ts';
import type { TestResult } from '../../measure/tests/results.ts';
import { type Refusal, refusal } from '../refusal.ts';
import type { Stack } from '../stack.ts';
import type { StackDiscovery, StackOutcome } from '../stack-discovery.ts';
import { attribute, credit, type Sides } from '../tests/attribute.ts';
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

/** Takes from the outcome the tests that only seem to be mended. The refusal is for a stack that has nothing else to show. */
export async function withdrawFalseCredit(
  stack: Stack,
  { tests: compared }: StackOutcome,
  discovery: StackDiscovery,
  env: GateEnv,
): Promise<Refusal | undefined> {
  const { tests, workspace, once, signal } = env;
  const recoveries = compared?.recoveries ?? [];
  if (recoveries.length === 0) return undefined;
  const sides = sidesOf(stack, discovery, env);
  const timesFailed = recoveries.reduce((least, { old }) => Math.min(least, tests.memory.timesFailed(old)), Infinity);
  const { flaky, unsteady } = await once(['credit', stack.top.tree], async () => {
    const started = workspace.activity.mark();
    const first = await credit(recoveries, sides, timesFailed);
    if (first.unsteady.length === 0 || started.wasQuiet()) return first;
    const again = await workspace.activity.inQuiet(signal, () => credit(first.unsteady, sides, Infinity));
    return { flaky: first.flaky, unsteady: again.unsteady };
  });
  tests.memory.noteFlaky(flaky.map(({ old }) => old));
  discovery.correct(stack, {
    before: [],
    after: unsteady.map(({ test, old }) => ({ ...test, status: 'failed', message: old.message })),
  });
  if (flaky.length > 0)
    return refusal('flaky test', `${namesOf(flaky.map(({ old }) => old))} is flaky, and also passes without it.`, {
      code: 'no_progress',
    });
  if (unsteady.length === 0) return undefined;
  return refusal(
    'still present',
    `${namesOf(unsteady.map(({ test }) => test))} passed with it once, and then failed again.`,
    { code: 'no_progress' },
  );
}
