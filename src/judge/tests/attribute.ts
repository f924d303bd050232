import { countOf, type Regression } from '../../measure/tests/changes.ts';
import { idOfTest, type TestResult, type TestResults } from '../../measure/tests/results.ts';
import { passesIn } from '../../measure/tests/suite.ts';

// One run cannot tell a change's doing from chance. This is where tests are run again to find out.

/** Runs tests afresh on one tree. With `only`, others may be left out. */
export type Rerun = (only?: TestResult[]) => Promise<TestResults>;

export interface Sides {
  base: Rerun;
  change: Rerun;
}

/** A slow suite is run as few times as the rules need. A quick one is run more, which makes a wrong verdict rarer. */
const SPARE_MS = 15_000;

export function* repeats(least: number, most: number): Generator<number> {
  const until = performance.now() + SPARE_MS;
  for (let done = 0; done < least || (done < most && performance.now() < until); done++) yield done;
}

export interface Attribution {
  /** The change's doing. */
  broken: Regression[];
  /** They both pass and fail on the base. */
  flaky: Regression[];
  /** They have failed every fresh run of the base, which passed them earlier. */
  failing: Regression[];
  /** They failed once with the change, and never again on either side. */
  unexplained: Regression[];
}

class Tally {
  readonly regression: Regression;
  readonly base = { passed: 0, failed: 0 };
  readonly change = { passed: 0, failed: 1 };

  constructor(regression: Regression) {
    this.regression = regression;
  }

  testOn(side: keyof Sides): TestResult {
    return side === 'base' ? this.regression.old : this.regression.test;
  }

  add(side: keyof Sides, tests: TestResults): void {
    const { passes, failures } = this.regression;
    const results = tests.get(idOfTest(this.testOn(side)));
    const holds = countOf(results, 'passed') >= passes && countOf(results, 'failed') <= failures;
    this[side][holds ? 'passed' : 'failed']++;
  }

  get verdict(): keyof Attribution {
    const { base, change, regression } = this;
    if (base.failed === 0) return change.failed > 1 ? 'broken' : 'unexplained';
    if (base.passed === 0) return 'failing';
    // To excuse a command that names no tests would excuse them all.
    return regression.test.isWhole && change.passed === 0 ? 'broken' : 'flaky';
  }
}

/** Finds out why tests did worse in one run with a change than they had done without it. */
export async function attribute(regressions: Regression[], sides: Sides): Promise<Attribution> {
  const isWhole = regressions.some(({ test }) => test.isWhole);
  // The tests of a command that gave no names are all missing, and say no more than that command does.
  const suspects = isWhole ? regressions.filter(({ test, how }) => test.isWhole || how === 'fails') : regressions;
  let tallies = suspects.map((regression) => new Tally(regression));
  const run = async (side: keyof Sides, isNarrow: boolean): Promise<void> => {
    const tests = await sides[side](isNarrow ? tallies.map((tally) => tally.testOn(side)) : undefined);
    for (const tally of tallies) tally.add(side, tests);
  };
  const withVerdict = (wanted: keyof Attribution): Regression[] =>
    tallies.flatMap(({ verdict, regression }) => (verdict === wanted ? regression : []));
  const isPlainlyBroken = ({ base, change }: Tally): boolean => base.failed === 0 && change.passed === 0;

  await run('change', !isWhole);
  for (const _ of repeats(1, isWhole ? 1 : 3)) if (tallies.some(isPlainlyBroken)) await run('base', !isWhole);
  const broken = tallies.filter(isPlainlyBroken).map(({ regression }) => regression);
  if (broken.length > 0) return { broken, flaky: [], failing: [], unexplained: [] };

  // A test may pass or fail only beside the others, so from here on all are run.
  if (!isWhole) tallies = suspects.map((regression) => new Tally(regression));
  for (const _ of repeats(2, 5)) {
    for (const side of ['base', 'base', 'change', 'change'] as const) await run(side, false);
    if (withVerdict('flaky').length === tallies.length) break;
  }
  return {
    broken: withVerdict('broken'),
    flaky: withVerdict('flaky'),
    failing: withVerdict('failing'),
    unexplained: withVerdict('unexplained'),
  };
}

const MIN_FAILURES = 3;
const MOST_FAILURES = 6;
/** For a test that has given cause for doubt. */
const MOST_RUNS_IN_DOUBT = 10;

/** Those of `doubtful` that pass on the base, beside all the others, in further runs. */
export async function passingOnBase(doubtful: TestResult[], base: Rerun): Promise<TestResult[]> {
  let left = doubtful;
  for (const _ of repeats(2, MOST_RUNS_IN_DOUBT)) {
    if (left.length === 0) break;
    const tests = await base();
    left = left.filter((test) => !passesIn(tests, test));
  }
  return doubtful.filter((test) => !left.includes(test));
}

/** Those of `failing` that also pass on the base. Each has failed `timesFailed` runs there already. */
export async function flakyAmong(failing: TestResult[], base: Rerun, timesFailed: number): Promise<TestResult[]> {
  let left = failing;
  for (const _ of repeats(MIN_FAILURES - timesFailed, MOST_FAILURES - timesFailed)) {
    if (left.length === 0) break;
    const alone = await base(left);
    left = left.filter((test) => !passesIn(alone, test));
  }
  // A test that fails only beside the others passes alone, and is not flaky.
  return passingOnBase(
    failing.filter((test) => !left.includes(test)),
    base,
  );
}

/** Those of the tests that have passed once with a change that do not pass again. One that needs the others gets two runs with them. */
export async function unsteadyAmong(passing: TestResult[], change: Rerun): Promise<TestResult[]> {
  if (passing.length === 0) return [];
  const alone = await change(passing);
  const doubtful = passing.filter((test) => !passesIn(alone, test));
  const runs = doubtful.length > 0 ? [await change(), await change()] : [];
  return doubtful.filter((test) => !runs.every((tests) => passesIn(tests, test)));
}
