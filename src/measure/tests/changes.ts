import { groupBy } from '../../sys/group-by.ts';
import type { Diff } from '../diff.ts';
import { idOfTest, OUTSIDE_ANY_TEST, type TestResult, type TestResults } from './results.ts';

/** A test that does worse than it did. */
export interface Regression {
  /** As the later run has it, or would have had it. */
  test: TestResult;
  /** As the earlier run has it, which differs if its file was renamed. */
  old: TestResult;
  how: 'fails' | 'is skipped' | 'is no longer run';
  /** To do as well as before, it must pass at least this often, and fail at most this often. */
  passes: number;
  failures: number;
}

/** A test that failed, and now passes. */
export type Recovery = Pick<Regression, 'test' | 'old'>;

/** Where a runner does not tell a test's file. Rust keeps its tests beside the code. */
const MAY_HOLD_TESTS = /(?<![a-z])(test|spec)s?(?![a-z])|Tests?\.|\.rs$/;

export const countOf = (results: TestResult[] | undefined, status: TestResult['status']): number =>
  results?.filter((result) => result.status === status).length ?? 0;

/** The tests of `before`, with the files and ids that they would have now. */
function renamed(
  before: TestResults,
  after: TestResults,
  diff?: Diff,
): Map<string, (TestResult & { old: TestResult })[]> {
  const names = new Map(diff?.renames);
  const all = [...before.values()].flat().map((old) => {
    const file = names.get(old.file ?? '') ?? old.file;
    const test = { ...old, file, name: old.name === old.file && file ? file : old.name, old };
    // Some runners name a test's file only when it fails.
    const losesFile = !after.has(idOfTest(test)) && after.has(old.name) && !before.has(old.name);
    return losesFile ? { ...test, file: undefined } : test;
  });
  return groupBy(all, idOfTest);
}

/** Whether the earlier run could not have shown this failure, so that it may have been there all along. */
function wasHidden({ file, name }: TestResult, before: TestResults, after: TestResults): boolean {
  if (name === OUTSIDE_ANY_TEST) return [...before.values()].some((results) => countOf(results, 'failed') > 0);
  const unloaded = [file, name.split(' > ')[0]].filter((id) => id !== undefined);
  return unloaded.some((id) => before.get(id)?.some(({ failsToLoad }) => failsToLoad) && !after.has(id));
}

/**
 * The tests that do worse, those that fail first. Names are compared as multisets. In files that were edited, a name that
 * has vanished pairs with a new one that has the same result.
 */
export function regressionsIn(earlier: TestResults, after: TestResults, diff?: Diff): Regression[] {
  const before = renamed(earlier, after, diff);
  const edited = [...(diff?.files.keys() ?? [])];
  const mayHaveEditedTests = edited.some((path) => MAY_HOLD_TESTS.test(path));
  const isEdited = ({ file }: TestResult): boolean => (file ? diff?.files.has(file) === true : mayHaveEditedTests);
  const onlyIn = (these: TestResults, others: TestResults, status: TestResult['status']): TestResult[] =>
    [...these].flatMap(([id, results]) => {
      const unmatched = results.filter((each) => each.status === status).slice(countOf(others.get(id), status));
      const more = Math.max(results.length - (others.get(id)?.length ?? 0), 0);
      return unmatched.slice(0, more).filter((test) => isEdited(test) && !test.failsToLoad);
    });
  const newPasses = onlyIn(after, before, 'passed');
  const goneFailures = onlyIn(before, after, 'failed');
  const pairs = (test: TestResult, others: TestResult[]): boolean => {
    const index = isEdited(test) ? others.findIndex(({ file, name }) => file === test.file || name === test.name) : -1;
    return index >= 0 && others.splice(index, 1).length > 0;
  };

  const regressions: Regression[] = [];
  for (const id of new Set([...before.keys(), ...after.keys()])) {
    const [was = [], is = []] = [before.get(id), after.get(id)];
    const test = (was[0] ?? is[0]) as TestResult;
    const [passes, failures] = [countOf(was, 'passed'), countOf(was, 'failed')];
    const add = (how: Regression['how'], now: TestResult): number =>
      regressions.push({ test: now, old: was[0]?.old ?? now, how, passes, failures });
    const failed = is.findLast(({ status }) => status === 'failed');
    const lost = passes - countOf(is, 'passed');
    if (failed && countOf(is, 'failed') > failures) {
      const isOld =
        was.length === 0 && (wasHidden(failed, before, after) || (!failed.failsToLoad && pairs(failed, goneFailures)));
      if (!isOld) add('fails', failed);
    } else if (lost <= 0 || test.isWhole) continue;
    else if (countOf(is, 'skipped') > countOf(was, 'skipped')) add('is skipped', is[0] as TestResult);
    else if (!was.slice(0, lost).every(() => pairs(test, newPasses))) add('is no longer run', is[0] ?? test);
  }
  return regressions.sort((a, b) => Number(b.how === 'fails') - Number(a.how === 'fails'));
}

export function recoveriesIn(earlier: TestResults, after: TestResults, diff?: Diff): Recovery[] {
  return [...renamed(earlier, after, diff)].flatMap(([id, was]) => {
    const old = was.find(({ status }) => status === 'failed')?.old;
    const is = after.get(id) ?? [];
    const test = is.find(({ status }) => status === 'passed');
    return old && test && countOf(is, 'failed') === 0 ? { old, test } : [];
  });
}
