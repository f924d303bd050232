import { indent, lastLines, oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Regression } from './changes.ts';
import { idOfTest, type TestResult } from './results.ts';
import { failuresIn, type SuiteRun } from './suite.ts';

const MAX_NAMED = 10;
const MAX_LINES = 20;
const FAILURE = /\bnot ok\b|\bfail(?:s|ed|ure|ing)?\b|error\b|exception\b|\bpanic|\bassert|^E {3}|[✖✗✘×●]/i;
const NO_FAILURE = /^\s*(?:ok\b|[✔✓]|PASS\b)|\b0 (?:fail|error)|\bfail(?:ed|ures)?:? 0\b/i;

export const nameOf = (test: Pick<TestResult, 'file' | 'name'>): string => oneLine(idOfTest(test), 200);

export const namesOf = (tests: TestResult[], most = MAX_NAMED): string =>
  someOf([...new Set(tests.map(nameOf))], most).join(', ');

/** The lines of `output` that look like failures, or else its last. */
export function failingLines(output: string): string {
  const lines = output.split('\n').filter((line) => FAILURE.test(line) && !NO_FAILURE.test(line));
  return lines.length > 0
    ? someOf(lines, MAX_LINES, (line) => oneLine(line, 300)).join('\n')
    : lastLines(output, MAX_LINES);
}

/** Each test in one phrase, with the start of its message. */
export function summarise(regressions: Regression[]): string {
  const phrases = regressions.map(({ test, how }) =>
    how === 'fails'
      ? nameOf(test) + (test.message ? ` (${oneLine(test.message, 200)})` : '')
      : `${nameOf(test)} ${how}`,
  );
  return someOf(phrases, MAX_NAMED).join('; ');
}

/** For a log, whose last lines the next attempt is given. */
export function detail(regressions: Pick<Regression, 'test' | 'how'>[]): string {
  const lines = Math.max(2, Math.floor((MAX_LINES * 1.5) / regressions.length));
  const entries = regressions.map(({ test, how }) =>
    `${nameOf(test)} ${how}\n${indent((test.message ?? '').split('\n', lines).join('\n'))}`.trimEnd(),
  );
  return someOf(entries, MAX_NAMED).join('\n');
}

/** Why a run failed: by name, if it gave names. */
export function describeFailure({ tests, output, problem }: SuiteRun): string {
  const named = failuresIn(tests).filter(({ isWhole }) => !isWhole);
  if (named.length > 0) return detail(named.map((test) => ({ test, how: 'fails' })));
  return [failingLines(output), problem && `The command ${problem}`].filter(Boolean).join('\n');
}
