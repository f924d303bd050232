import { compare } from '../../measure/compare.ts';
import type { Regression } from '../../measure/tests/changes.ts';
import { detail, failingLines, summarise } from '../../measure/tests/describe.ts';
import { idOfTest, type TestResults } from '../../measure/tests/results.ts';
import type { SuiteRun } from '../../measure/tests/suite.ts';
import { describeExit } from '../../spec/commands/roles.ts';
import { isScript } from '../../spec/commands/script.ts';
import { code } from '../../sys/text/markdown.ts';
import { mentionedIn } from '../../sys/text/mentions.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { blame, type Objection, type Refusal, refusal } from '../refusal.ts';
import type { Stack } from '../stack.ts';
import { diffOf } from '../stack-discovery.ts';
import { attribute } from '../tests/attribute.ts';
import type { GateEnv, Ruling, StackGate } from './gate.ts';

const SYMPTOM = 'the tests failed';

/** It leads with the tests' names and messages. */
export function refusalByTests(regressions: Regression[]): Refusal {
  const lead = regressions[0]?.how === 'fails' ? 'the tests failed' : 'it drops tests that passed';
  return refusal(SYMPTOM, `${lead}: ${summarise(regressions)}.`, { output: `[the tests]\n${detail(regressions)}\n` });
}

function refusalOf(regressions: Regression[], { exitCode, timedOut, output, problem }: SuiteRun): Refusal {
  if (!regressions.some(({ test }) => test.isWhole)) return refusalByTests(regressions);
  const exit = { exitCode, timedOut };
  const said = timedOut ? '' : oneLine(failingLines(output) || (problem ?? ''), 500);
  return refusal(SYMPTOM, `the tests ${describeExit(exit)}${said ? `: ${said}` : '.'}`, {
    output: `[the tests]\n${output}`,
    exit,
  });
}

/** Names the part whose file the failures mention, so that the stack is next tried without it. A wrong guess costs one run. */
function withSuspect({ parts }: Stack, regressions: Regression[], run: SuiteRun): Objection {
  const why = refusalOf(regressions, run);
  const failures = regressions.some(({ test }) => test.isWhole) ? failingLines(run.output) : detail(regressions);
  const paths = parts.flatMap(({ files }) => files.map(({ path }) => path));
  const mentioned = new Set(mentionedIn(failures, paths));
  const suspects = parts.filter(({ files }) => files.some(({ path }) => mentioned.has(path)));
  return suspects.length === 1 && parts.length > 1 ? blame(suspects, why) : why;
}

export function unexplainedNotice({ layers }: Stack, what: string): string {
  const id = oneLine(layers.at(-1)?.parts.at(-1)?.targets[0]?.id ?? '', 200);
  return `A test may be flaky. With the change to ${id}, and then never again with it or without, ${what}`;
}

/** `run`, with these tests as the base has them, so that a chance failure excuses nothing later. */
function restored(run: SuiteRun, regressions: Regression[], base: TestResults): SuiteRun {
  const tests = new Map(run.tests);
  for (const { test, old } of regressions) {
    const results = base.get(idOfTest(old));
    if (results) tests.set(idOfTest(test), results);
    else tests.delete(idOfTest(test));
  }
  return { ...run, tests };
}

async function judgeByTests(stack: Stack, env: GateEnv, isAlone: boolean): Promise<Ruling> {
  const { tests, workspace, signal } = env;
  const { top } = stack;
  // A repair is judged with its whole pull request, whose tests may be what it has to mend.
  const tip = env.base.since ?? stack.tip;
  const key = tests.keyOf(tip) + tests.keyOf(top);
  const refused = tests.refusals.get(key);
  if (refused) return refused;

  const base = await tests.baseline(tip, env);
  const limitMs = tests.limitMs;
  let run = tests.known(top) ?? (await env.once(['tests', top.tree], () => tests.onChange(top, env)));
  if (run.timedOut && isAlone) {
    // The base's time may have been that of a runner's cache.
    await tests.onBase(tip, env, 'fresh');
    if (tests.limitMs > 2 * limitMs) run = await tests.onChange(top, env);
  }
  const regressionsWith = async (hasDiff: boolean): Promise<Regression[]> => {
    const diff = hasDiff ? await diffOf(workspace, tip, top, signal) : undefined;
    const compared = compare({ targets: new Map(), tests: base }, { targets: new Map(), tests: run.tests }, diff);
    return (
      compared.tests?.regressions.filter(({ old, how }) => how === 'is skipped' || !tests.memory.isFlaky(old)) ?? []
    );
  };
  // The diff can only excuse a test, so most stacks need none.
  const regressions = (await regressionsWith(false)).length > 0 ? await regressionsWith(true) : [];
  if (regressions.length > 0 && !isAlone) return withSuspect(stack, regressions, run);
  if (regressions.length > 0) {
    const { broken, flaky, failing, unexplained } = await workspace.activity.inQuiet(signal, () =>
      attribute(regressions, {
        base: async (only) => (await tests.onBase(tip, env, only ?? 'fresh')).tests,
        change: async (only) => (await tests.onChange(top, env, only ?? 'fresh')).tests,
      }),
    );
    tests.memory.noteFlaky(flaky.map(({ old }) => old));
    if (broken.length > 0) {
      tests.refusals.set(key, refusalOf(broken, run));
      return refusalOf(broken, run);
    }
    if (unexplained.length > 0) tests.warn(unexplainedNotice(stack, refusalOf(unexplained, run).why));
    if (failing.length > 0) {
      // Something outside the tree has changed. A new baseline excuses those tests, or stops the run.
      tests.forget(tip);
      await tests.baseline(tip, env);
    }
    run = restored(
      run,
      regressions.filter((each) => !failing.includes(each)),
      base,
    );
  }
  tests.settle(top, run);
  return 'passed';
}

/** Refuses a stack that breaks a test which passes on the tip. Only a change that fails alone is looked into. */
export const testsGate = (command: string): StackGate => ({
  id: 'tests',
  scope: 'stack',
  describe: () => `passes the tests that pass without it${isScript(command) ? '' : `: ${code(oneLine(command, 200))}`}`,
  judge: judgeByTests,
});
