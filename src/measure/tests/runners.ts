import { resolve } from 'node:path';
import type { TestFormatName } from '../../spec/formats.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import { mapCommands, programPattern, withoutOptions, withoutQuoted } from '../../sys/text/shell-script.ts';
import type { TestResult } from './results.ts';

/** A test runner. Each method takes a simple command that starts it, and returns that command with other options. */
export interface TestRunner {
  /** Matches such a command, also behind a wrapper such as `nyc`, `cross-env` or `uv run`. */
  starts: RegExp;
  format: TestFormatName;
  /** The name of the file for its report. Without one, its output is the report. */
  report?: string;
  /** Makes it run once, to the end, and name each test. It needs nothing that the runner does not come with. */
  naming(command: string, report: string): string;
  /** Leaves out what it can of the tests other than these. */
  only(command: string, tests: TestResult[], root: string): string;
  /** For a runner that would replay old results: makes it run the tests. */
  uncached?(command: string): string;
}

/** Applies `amend` to the runner's own arguments, and not to those of a wrapper. */
function ownArguments(command: string, starts: RegExp, amend: (rest: string) => string): string {
  const { index = 0, 0: name = '' } = starts.exec(withoutQuoted(command)) ?? {};
  return command.slice(0, index + name.length) + amend(command.slice(index + name.length));
}

const distinct = (names: string[]): string[] => [...new Set(names)];

/** Whole files are run again, since a test may rely on the one above it. */
function withFiles(command: string, tests: TestResult[], root: string, option = ''): string {
  const files = tests.flatMap(({ file }) => (file ? shellQuote(resolve(root, file)) : []));
  return files.length < tests.length ? command : `${command}${option} ${distinct(files).join(' ')}`;
}

/** The test's own name, without the package or crate that Go's and Cargo's readers put first. */
const ownName = ({ name }: TestResult): string | undefined => name.split(' > ')[1];

const pytest: TestRunner = {
  starts: programPattern(String.raw`py\.?test`),
  format: 'junit',
  report: 'pytest.xml',
  // --maxfail=0 undoes a -x in the settings.
  naming: (command, report) => `${command} --maxfail=0 --continue-on-collection-errors --junitxml=${report}`,
  only: withFiles,
};

const vitest: TestRunner = {
  starts: programPattern(String.raw`vitest(?:\.mjs)?`),
  // Its JUnit XML names files from the package's folder, and its JSON from the root of the file system.
  format: 'jest',
  report: 'vitest.json',
  naming: (command, report) =>
    ownArguments(command, vitest.starts, (rest) => {
      const kept = withoutOptions(rest, 'run|watch|dev|--run|-w|--watch|--ui', '--reporter|--bail|--outputFile[.\\w]*');
      return ` run${kept} --bail=0 --reporter=default --reporter=json --outputFile.json="$PWD"/${report}`;
    }),
  only: withFiles,
};

const jest: TestRunner = {
  starts: programPattern(String.raw`(?:jest(?:\.js)?|(?:react-scripts|craco) test)`),
  format: 'jest',
  report: 'jest.json',
  naming: (command, report) =>
    ownArguments(command, jest.starts, (rest) => {
      const kept = withoutOptions(
        rest,
        '--ci|--json|--watch|--watchAll|-b|--bail(?: \\d+)?|-o|--onlyChanged',
        '--outputFile',
      );
      return `${kept} --ci --bail=0 --json --outputFile=${report}`;
    }),
  only: (command, tests, root) => withFiles(command, tests, root, ' --runTestsByPath'),
};

const mocha: TestRunner = {
  starts: programPattern(String.raw`_?mocha(?:\.js)?`),
  format: 'junit',
  report: 'mocha.xml',
  naming: (command, report) =>
    ownArguments(command, mocha.starts, (rest) => {
      const kept = withoutOptions(rest, '-b|--bail|-w|--watch', '-R|--reporter|-O|--reporter-options?');
      return `${kept} --no-bail --reporter xunit --reporter-option output=${report}`;
    }),
  only: withFiles,
};

const node: TestRunner = {
  starts: programPattern(String.raw`(?:node|tsx)\s(?:.*\s)?--test`),
  format: 'junit',
  report: 'node.xml',
  naming: (command, report) =>
    withoutOptions(command, '--watch', '--test-reporter|--test-reporter-destination').replace(
      node.starts,
      `$& --test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${report}`,
    ),
  only: withFiles,
};

const go: TestRunner = {
  starts: programPattern('go test'),
  format: 'go_test',
  naming: (command) => withoutOptions(command, '-json|-failfast').replace(go.starts, '$& -json'),
  only(command, tests) {
    const names = tests.flatMap((test) => ownName(test)?.replace(/\/.*/, '') ?? []);
    const pattern = shellQuote(`^(${distinct(names).join('|')})$`);
    return names.length < tests.length ? command : command.replace(go.starts, () => `go test -run ${pattern}`);
  },
  uncached: (command) => (/\s-count[= ]/.test(command) ? command : command.replace(go.starts, '$& -count=1')),
};

const cargo: TestRunner = {
  starts: programPattern(String.raw`cargo (?:\+\S+ )?test`),
  format: 'cargo_test',
  // Cargo says on stderr which crate's tests come next.
  naming: (command) =>
    `${withoutOptions(command, '-q|--quiet|--no-fail-fast').replace(cargo.starts, '$& --no-fail-fast')} 2>&1`,
  only(command, tests) {
    // A doctest, whose name has spaces, cannot be picked without its line.
    const names = tests.flatMap((test) => ownName(test)?.match(/^\S+$/) ?? []);
    const separator = /\s--(?!\S)/.test(command) ? '' : ' --';
    return names.length < tests.length
      ? command
      : `${command}${separator} ${distinct(names).map(shellQuote).join(' ')}`;
  },
};

export const TEST_RUNNERS = { pytest, vitest, jest, mocha, node, go, cargo };
export type TestRunnerName = keyof typeof TEST_RUNNERS;

/** Variables, and then a program whose job is to start another. To any other, as in `eslint --env mocha`, a runner's name is data. */
const BEFORE_RUNNER =
  /^(?:\w+=\S*\s+)*(?:\S*|(?:\S*\/)?(?:env|cross-env|dotenv|time|timeout|xvfb-run|npx|npm|pnpm|yarn|node|tsx|nyc|c8|istanbul|uvx?|poetry|pipenv|pdm|hatch|coverage|python[\d.]*)\s[\s\S]*)$/;

/** The runner that a simple command starts. */
export function testRunnerIn(command: string): TestRunnerName | undefined {
  const bare = withoutQuoted(command);
  return (Object.keys(TEST_RUNNERS) as TestRunnerName[]).find((name) => {
    const start = bare.search(TEST_RUNNERS[name].starts);
    return start >= 0 && BEFORE_RUNNER.test(bare.slice(0, start));
  });
}

/** The variables that keep Turborepo and Nx from replaying a task. */
export const NO_TASK_CACHE = { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' };

/** A script that runs its tests again, never from a cache. With `only`, it may leave out the others. */
export function again(script: string, root: string, only?: TestResult[]): string {
  return mapCommands(script, (command) => {
    const name = testRunnerIn(command);
    if (!name) return command;
    const runner = TEST_RUNNERS[name];
    const uncached = runner.uncached?.(command) ?? command;
    return only ? runner.only(uncached, only, root) : uncached;
  });
}
