import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { reportOf, type TestResult } from '../tests/results.ts';
import type { Format } from './format.ts';
import { type Element, type Entry, readEntries } from './junit-xml.ts';

const SCRIPT = /\.[cm]?[jt]sx?$/;
/** `node --test` gives every test this class. */
const NODE_CLASS = 'test';
const JEST_LOAD_FAILURE = 'Test suite failed to run';
const PYTEST_LOAD_FAILURE = 'collection failure';

/** Finds the file of a dotted name such as `tests.test_sum.TestSum`, which is all that pytest gives by default. */
function pythonFiles(root: string): (name: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return (name) => {
    if (!known.has(name)) {
      const parts = name.split('.');
      const candidates = parts.map((_, index) => `${parts.slice(0, index + 1).join('/')}.py`);
      known.set(
        name,
        candidates.findLast((file) => existsSync(join(root, file))),
      );
    }
    return known.get(name);
  };
}

function fileOf(
  { element, suites }: Entry,
  root: string,
  pythonFile: (name: string) => string | undefined,
): string | undefined {
  const { '@name': name = '', '@classname': className = '' } = element;
  const stated = element['@file'] || suites.findLast((suite) => suite['@file'])?.['@file'];
  if (stated) return stated;
  // Vitest names the suite and the class after the file.
  if (SCRIPT.test(className) && className === suites[0]?.['@name']) return className;
  // Node reports a file that does not load as a test that is named after it: by its whole path in Node 20, and since
  // then from the root.
  if (
    className === NODE_CLASS &&
    suites.length === 0 &&
    SCRIPT.test(name) &&
    (isAbsolute(name) || existsSync(join(root, name)))
  )
    return name;
  // pytest's suite may have any name.
  const isNodes = className === NODE_CLASS && suites[0]?.['@name'] !== 'pytest';
  return isNodes ? undefined : pythonFile(className || name);
}

/** The test's name, after those of its groups where the runner has not put them in already. */
function nameOf({ element, suites }: Entry, file: string | undefined): string {
  const { '@name': name = '', '@classname': className = '' } = element;
  const groups = className === NODE_CLASS ? suites.map((suite) => suite['@name']) : [className];
  return [...groups.filter((group) => group !== name && group !== file), name].filter(Boolean).join(' > ');
}

function describe({ '@message': summary = '', '#text': details = '' }: Element): string {
  return details.includes(summary) ? details : `${summary}\n${details}`;
}

function caseOf(entry: Entry, file: string | undefined): TestResult {
  const { element, isSuite } = entry;
  const { '@name': own = '', '@classname': className } = element;
  const isNamedAfterFile = own === file || (SCRIPT.test(own) && file?.endsWith(`/${own}`) === true);
  const test = { file, name: isNamedAfterFile ? own : nameOf(entry, file) };
  const problem = element.failure?.[0] ?? element.error?.[0];
  // A test that is marked "todo" may be both skipped and failing, and does not fail the run.
  if (element.skipped || element['@status'] === 'notrun') return { ...test, status: 'skipped' };
  if (!problem) return { ...test, status: 'passed' };
  const failsToLoad =
    isSuite || isNamedAfterFile || className === JEST_LOAD_FAILURE || problem['@message'] === PYTEST_LOAD_FAILURE;
  return { ...test, status: 'failed', message: describe(problem), failsToLoad };
}

/** JUnit XML. A finding is a failing test, a test file that does not load, or a suite with an error of its own. */
export const junit: Format = {
  read(text, root) {
    const entries = readEntries(text);
    const pythonFile = pythonFiles(root);
    const report = reportOf(entries.map((entry) => caseOf(entry, fileOf(entry, root, pythonFile))));
    // Unless it is told to go on, pytest runs nothing once a file has failed to load.
    const isCutShort =
      report.passed.length === 0 &&
      report.findings.every(({ fatal }) => fatal) &&
      entries.some(({ element }) => element.error?.[0]?.['@message'] === PYTEST_LOAD_FAILURE);
    return { ...report, isCutShort };
  },
};
