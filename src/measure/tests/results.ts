import type { Finding } from '../../state/target.ts';
import { cutTo } from '../../sys/text/phrases.ts';
import type { Coverage } from '../findings.ts';
import { UnreadableOutput } from '../records.ts';

/** A test's file, if the runner tells it, and its name. It is the same in every checkout. */
export type TestId = string;

export interface TestResult {
  /** With the names of its groups, as in `cart > adds`. */
  name: string;
  /** Relative to the root. Node 20 and 22 do not tell it. */
  file?: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Why it failed. */
  message?: string;
  /** It stands for all the tests of a file, a package or a suite that does not load. */
  failsToLoad?: boolean;
  /** It stands for all the tests of a command that names none. Its name is that command. */
  isWhole?: boolean;
  /** Which of the local proxy's commands ran it. */
  command?: number;
}

/** Names may repeat, so each has a list. */
export type TestResults = Map<TestId, TestResult[]>;

type TestReport = Pick<Coverage, 'passed' | 'silenced'> & { findings: Finding[] };

/** Stands for a failure that no test accounts for, such as an unhandled error or too little coverage. */
export const OUTSIDE_ANY_TEST = '(outside any test)';

const MAX_MESSAGE_LENGTH = 2000;
const TEST_FAILED = 'test-failed';
export const LOAD_FAILED = 'load-failed';

export const idOfTest = ({ file, name }: Pick<TestResult, 'file' | 'name'>): TestId =>
  file && file !== name ? `${file} > ${name}` : name;

/** Tests as a discovery sees them: each failure is a finding. */
export function reportOf(cases: TestResult[]): TestReport {
  if (cases.length === 0) throw new UnreadableOutput('ran no test.\nCheck where it looks for them.');
  const report: TestReport = { findings: [], silenced: [], passed: [] };
  const unloaded = new Set<string>();
  for (const { file, name: test, status, failsToLoad, message: said = '' } of cases) {
    const message = cutTo(said.trim(), MAX_MESSAGE_LENGTH);
    if (status === 'skipped') report.silenced.push({ file, rule: TEST_FAILED, test });
    else if (status === 'passed') report.passed.push({ file, test });
    else if (!failsToLoad) report.findings.push({ file, rule: TEST_FAILED, message, fatal: false, test });
    // jest-junit reports such a file twice.
    else if (!unloaded.has(file ?? test)) {
      unloaded.add(file ?? test);
      report.findings.push({ file, rule: LOAD_FAILED, message, fatal: true, test: file ? undefined : test });
    }
  }
  return report;
}

/** The tests in a report, or in a discovery's findings and coverage. What does not load is one failed test. */
export function testsIn({ findings, passed, silenced }: TestReport): TestResults {
  const tests: TestResults = new Map();
  const add = ({ file, test }: Pick<Finding, 'file' | 'test'>, outcome: Omit<TestResult, 'name'>): void => {
    const result = { name: test ?? file ?? '', file, ...outcome };
    const alike = tests.get(idOfTest(result));
    if (alike) alike.push(result);
    else tests.set(idOfTest(result), [result]);
  };
  for (const entry of passed) add(entry, { status: 'passed' });
  for (const entry of silenced) if (entry.test) add(entry, { status: 'skipped' });
  for (const entry of findings)
    if (entry.test || entry.rule === LOAD_FAILED)
      add(entry, { status: 'failed', message: entry.message, ...(entry.fatal && { failsToLoad: true }) });
  return tests;
}
