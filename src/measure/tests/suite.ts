import type { CommandOutput, CommandRunner } from '../../spec/commands/runner.ts';
import type { TestCommand } from '../../spec/test-command.ts';
import { groupBy } from '../../sys/group-by.ts';
import { countOf } from './changes.ts';
import { idOfTest, OUTSIDE_ANY_TEST, type TestResult, type TestResults } from './results.ts';
import { runTests, runTestsAgain, type TestOptions, type TestRun } from './run-tests.ts';

/** Several commands of tests, run in order in one checkout. It ends as the first of them that failed did. */
export interface SuiteRun extends CommandOutput {
  /** A command that names no test is one test, which `isWhole`. */
  tests: TestResults;
  /** Why a command with a format gave no names. */
  problem?: string;
  durationMs: number;
}

/** `fresh` is never from a runner's cache. Nor are some tests, with which others may be left out. */
export type Selection = 'any' | 'fresh' | TestResult[];

export const allIn = (tests: TestResults): TestResult[] => [...tests.values()].flat();

export const failuresIn = (tests: TestResults): TestResult[] =>
  allIn(tests).filter(({ status }) => status === 'failed');

/** Whether a test that had failed passes in another run. What stands for many tests, or for none, is there only when it fails. */
export function passesIn(tests: TestResults, test: TestResult): boolean {
  const results = tests.get(idOfTest(test));
  if (results) return countOf(results, 'passed') > 0 && countOf(results, 'failed') === 0;
  const isStandIn = test.isWhole || test.failsToLoad || test.name === OUTSIDE_ANY_TEST;
  return Boolean(isStandIn) && !failuresIn(tests).some(({ isWhole }) => isWhole);
}

function resultsOf({ run, format }: TestCommand, { tests, answer, problem }: TestRun): TestResult[] {
  if (tests) return allIn(tests);
  // Go and Cargo have at least built the code. With any other runner, a pass without a test shows nothing.
  const hasChecked = !problem || format === 'go_test' || format === 'cargo_test';
  return [{ name: run, isWhole: true, status: answer !== 'passed' ? 'failed' : hasChecked ? 'passed' : 'skipped' }];
}

export async function runSuite(
  runner: CommandRunner,
  commands: TestCommand[],
  options: TestOptions,
  selection: Selection,
): Promise<SuiteRun> {
  const startedAt = performance.now();
  const results: TestResult[] = [];
  let ending: TestRun = { answer: 'passed', exitCode: 0, timedOut: false, output: '' };
  const only = Array.isArray(selection) && !selection.some(({ isWhole }) => isWhole) ? selection : undefined;
  for (const [index, command] of commands.entries()) {
    const own = only?.filter((test) => (test.command ?? index) === index);
    // A plain command may build what the next one tests.
    if (own?.length === 0 && command.format) continue;
    const run = await (selection === 'any'
      ? runTests(runner, command, options)
      : runTestsAgain(runner, command, options, own));
    for (const test of resultsOf(command, run)) results.push({ ...test, command: index });
    const isLast = run.timedOut || run.answer === 'unknown';
    if (ending.answer === 'passed' || isLast) ending = run;
    if (isLast) break;
  }
  return { ...ending, tests: groupBy(results, idOfTest), durationMs: performance.now() - startedAt };
}
