import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Finding } from '../../state/target.ts';
import type { Coverage, Silenced } from '../findings.ts';
import { UnreadableOutput } from '../records.ts';
import type { Format } from './format.ts';
import { type Element, readTestCases, type TestCase } from './junit-xml.ts';

const MAX_MESSAGE_LENGTH = 2000;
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

function fileOf({ element, suites }: TestCase, pythonFile: (name: string) => string | undefined): string | undefined {
  const { '@name': name = '', '@classname': className = '' } = element;
  const stated = element['@file'] || suites.findLast((suite) => suite['@file'])?.['@file'];
  if (stated) return stated;
  // Vitest names the suite and the class after the file.
  if (SCRIPT.test(className) && className === suites[0]?.['@name']) return className;
  // Node reports a file that does not load as a test that is named after it.
  if (className === NODE_CLASS && isAbsolute(name) && SCRIPT.test(name)) return name;
  return suites[0]?.['@name'] === 'pytest' ? pythonFile(className || name) : undefined;
}

/** The test's name, after those of its groups where the runner has not put them in already. */
function nameOf({ element, suites }: TestCase, file: string | undefined): string {
  const { '@name': name = '', '@classname': className = '' } = element;
  const groups = className === NODE_CLASS ? suites.map((suite) => suite['@name']) : [className];
  return [...groups.filter((group) => group !== name && group !== file), name].filter(Boolean).join(' > ');
}

function didNotLoad(
  { '@name': name = '', '@classname': className }: Element,
  problem: Element,
  file?: string,
): boolean {
  const isNamedAfterFile = name === file || (SCRIPT.test(name) && file?.endsWith(`/${name}`) === true);
  return isNamedAfterFile || className === JEST_LOAD_FAILURE || problem['@message'] === PYTEST_LOAD_FAILURE;
}

function describe({ '@message': summary = '', '#text': details = '' }: Element): string {
  const text = (details.includes(summary) ? details : `${summary}\n${details}`).trim();
  return text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH).replace(/\p{Cs}$/u, '')}…` : text;
}

/** JUnit XML. A finding is a failing test, or a test file that does not load. */
export const junit: Format = {
  read(text, root) {
    const cases = readTestCases(text);
    if (cases.length === 0) throw new UnreadableOutput('ran no test.\nCheck where it looks for them.');
    const findings: Finding[] = [];
    const silenced: Silenced[] = [];
    const passed: Coverage['passed'] = [];
    const unloaded = new Set<string>();
    const pythonFile = pythonFiles(root);
    for (const testCase of cases) {
      const { element } = testCase;
      const file = fileOf(testCase, pythonFile);
      const test = nameOf(testCase, file);
      const problem = element.failure?.[0] ?? element.error?.[0];
      // A test that is marked "todo" may be both skipped and failing, and does not fail the run.
      if (element.skipped || element['@status'] === 'notrun') silenced.push({ file, rule: 'test-failed', test });
      else if (!problem) passed.push({ file, test });
      else if (!didNotLoad(element, problem, file)) {
        findings.push({ file, rule: 'test-failed', message: describe(problem), fatal: false, test });
      } else if (!unloaded.has(file ?? test)) {
        // Jest reports it twice.
        unloaded.add(file ?? test);
        findings.push({
          file,
          rule: 'load-failed',
          message: describe(problem),
          fatal: true,
          test: file ? undefined : test,
        });
      }
    }
    // Unless it is told to go on, pytest runs nothing once a file has failed to load.
    const isCutShort =
      passed.length === 0 &&
      findings.every(({ fatal }) => fatal) &&
      cases.some(({ element }) => element.error?.[0]?.['@message'] === PYTEST_LOAD_FAILURE);
    return { findings, silenced, passed, isCutShort };
  },
};
