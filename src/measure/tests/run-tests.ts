import type { CommandOptions, CommandOutput, CommandRunner } from '../../spec/commands/runner.ts';
import type { TestCommand } from '../../spec/test-command.ts';
import type { Move } from '../../sys/files/relocate.ts';
import { lastLines } from '../../sys/text/phrases.ts';
import { FORMATS } from '../formats/built-in.ts';
import { MAX_DISCOVERY_BYTES } from '../limits.ts';
import { readReport } from '../read-report.ts';
import { UnreadableOutput } from '../records.ts';
import { withReportFile } from '../report-file.ts';
import { idOfTest, OUTSIDE_ANY_TEST, type TestResult, type TestResults, testsIn } from './results.ts';
import { again, NO_TASK_CACHE } from './runners.ts';

export interface TestOptions extends Omit<CommandOptions, 'role'> {
  /** If `cwd` is in a copy of the project: how to turn its paths back into the project's. */
  move?: Move;
}

export interface TestRun extends CommandOutput {
  /** Absent if the command has no format, did not get to its end, or gave no report. */
  tests?: TestResults;
  /** Why a command with a format gave no names. It continues "The command …". */
  problem?: string;
}

/** So that a command line stays short. */
const MOST_TO_PICK = 100;

function requireSize(bytes: number): void {
  if (bytes > MAX_DISCOVERY_BYTES)
    throw new UnreadableOutput('gave a report of more than 256 MiB.\nHave it print less.');
}

/** Runs one command of the local proxy, and reads the result of each test if it has a format. */
export function runTests(runner: CommandRunner, command: TestCommand, options: TestOptions): Promise<TestRun> {
  const { run, format, report } = command;
  const folder = options.confinement?.sandbox?.writesOfTests(options.cwd) ?? options.cwd;
  return withReportFile(folder, report, async (file) => {
    const chunks: Buffer[] = [];
    let printed = 0;
    const onOutput = (chunk: Buffer): void => {
      printed += chunk.length;
      if (format && !file && printed <= MAX_DISCOVERY_BYTES) chunks.push(chunk);
    };
    const result = await runner.capture(run, { ...options, role: 'proxy', onOutput });
    if (!format || result.timedOut || result.answer === 'unknown') return result;
    try {
      if (!file) requireSize(printed);
      const bytes = file?.read(requireSize) ?? Buffer.concat(chunks);
      const read = await readReport(await FORMATS[format](), bytes, { root: options.cwd, move: options.move });
      for (const finding of read.findings) finding.message = runner.secrets.mask(finding.message);
      const tests = testsIn(read);
      if (result.answer === 'failed' && read.findings.length === 0)
        tests.set(OUTSIDE_ANY_TEST, [
          { name: OUTSIDE_ANY_TEST, status: 'failed', message: lastLines(result.output, 20) },
        ]);
      return { ...result, tests };
    } catch (error) {
      if (error instanceof UnreadableOutput) return { ...result, problem: error.message };
      throw error;
    }
  });
}

/**
 * Runs the command again, never from a cache. With `only`, `tests` has just those, and the runner leaves out what it can
 * of the others. If one of them is then missing or skipped, the whole command is run, so that picking hides nothing.
 */
export async function runTestsAgain(
  runner: CommandRunner,
  command: TestCommand,
  options: TestOptions,
  only: TestResult[] = [],
): Promise<TestRun> {
  const env = { ...options.env, ...NO_TASK_CACHE };
  const ids = new Set(only.map(idOfTest));
  const runAndKeep = async (run: string): Promise<TestRun> => {
    const result = await runTests(runner, { ...command, run }, { ...options, env });
    const { tests } = result;
    return tests && ids.size > 0 ? { ...result, tests: new Map([...tests].filter(([id]) => ids.has(id))) } : result;
  };
  const whole = again(command.run, options.cwd);
  const part = ids.size > 0 && ids.size <= MOST_TO_PICK ? again(command.run, options.cwd, only) : whole;
  if (part === whole) return runAndKeep(whole);
  const result = await runAndKeep(part);
  const haveRun = [...ids].every((id) => result.tests?.get(id)?.some(({ status }) => status !== 'skipped'));
  return haveRun || result.timedOut ? result : runAndKeep(whole);
}
