import { describe, expect, test } from 'vitest';
import { runTests, runTestsAgain } from '../../../src/measure/tests/run-tests.ts';
import { TEST_RUNNERS, testRunnerIn } from '../../../src/measure/tests/runners.ts';
import { withRunner } from '../../../src/spec/commands/runner.ts';
import { nodeProject } from '../../support/node-project.js';
import { withNode } from '../../support/node-versions.js';
import { withToolchains } from '../../support/toolchains.js';

// In each project, the test "logs" adds a line to the file `ran`, so that it shows whether it was run.

const javascript = (imports) => ({
  'package.json': '{}',
  'test/sum.test.cjs': `${imports}describe('sum', () => {
  it('adds', () => process.stdout.write('{ <not a report\\n') && undefined);
  it('carries', () => { throw new Error('expected 3'); });
  it.skip('rounds', () => {});
});`,
  'test/log.test.cjs': `${imports}it('logs', () => process.getBuiltinModule('fs').appendFileSync('ran', 'x\\n'));`,
});
const BROKEN = { 'test/broken.test.cjs': 'throw new Error("does not load");' };
const inFiles = (sum, log) => ({
  [`${sum}sum > adds`]: 'passed',
  [`${sum}sum > carries`]: 'failed',
  [`${sum}sum > rounds`]: 'skipped',
  [`${log}logs`]: 'passed',
});
const JAVASCRIPT = inFiles('test/sum.test.cjs > ', 'test/log.test.cjs > ');
const UNLOADED = { 'test/broken.test.cjs': 'failed' };
const nodeTest = (version, names) => ({
  title: `Node ${version}`,
  version,
  command: 'node --test --test-reporter=dot',
  files: { ...javascript("const { describe, it } = require('node:test');\n"), ...BROKEN },
  expected: { ...names, ...UNLOADED },
  picks: version >= 24,
});

const CASES = [
  {
    title: 'pytest',
    command: 'pytest -q -p no:cacheprovider',
    files: {
      'pytest.ini': '[pytest]\naddopts = -x\njunit_suite_name = shop\n',
      'tests/test_sum.py': `import pytest
class TestSum:
    def test_carries(self): assert False, "expected 3"
    @pytest.mark.parametrize("a", [repr(object())])
    def test_adds(self, a): pass
@pytest.mark.skip
def test_rounds(): pass
`,
      'tests/test_log.py': 'def test_logs():\n    with open("ran", "a") as f: f.write("x\\n")\n',
      'tests/test_broken.py': 'import gone\n',
    },
    expected: {
      'tests/test_sum.py > tests.test_sum.TestSum > test_adds[<object object at 0x…>]': 'passed',
      'tests/test_sum.py > tests.test_sum.TestSum > test_carries': 'failed',
      'tests/test_sum.py > tests.test_sum > test_rounds': 'skipped',
      'tests/test_log.py > tests.test_log > test_logs': 'passed',
      'tests/test_broken.py': 'failed',
    },
  },
  {
    title: 'Vitest',
    tools: ['vitest'],
    command: 'node_modules/.bin/vitest --globals --bail 1 --reporter=dot --no-cache --pool=threads',
    files: { ...javascript(''), ...BROKEN },
    expected: { ...JAVASCRIPT, ...UNLOADED },
  },
  {
    title: 'Jest',
    tools: ['jest'],
    command: "node_modules/.bin/jest --bail --runInBand --testMatch '**/*.test.cjs'",
    files: { ...javascript(''), ...BROKEN },
    expected: { ...JAVASCRIPT, ...UNLOADED },
  },
  {
    title: 'Mocha',
    tools: ['mocha'],
    command: 'node_modules/.bin/mocha --reporter dot --bail',
    files: javascript(''),
    expected: JAVASCRIPT,
  },
  nodeTest(20, inFiles('', '')),
  nodeTest(22, inFiles('', '')),
  nodeTest(24, JAVASCRIPT),
  {
    title: 'Go',
    command: 'go test -failfast ./...',
    files: {
      'go.mod': 'module example.com/shop\n\ngo 1.21\n',
      'log_test.go': `package shop
import ("os"; "testing")
func TestLogs(t *testing.T) {
	f, _ := os.OpenFile("ran", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	f.WriteString("x\\n")
}`,
      'sum/sum_test.go': `package sum
import "testing"
func TestSum(t *testing.T) { t.Run("adds up", func(t *testing.T) {}) }
func TestCarries(t *testing.T) { t.Fatal("expected 3") }
func TestRounds(t *testing.T) { t.Skip() }`,
      'exits/exit_test.go': 'package exits\nimport ("os"; "testing")\nfunc TestExits(t *testing.T) { os.Exit(3) }',
      'broken/broken_test.go': 'package broken\nimport "testing"\nfunc TestIt(t *testing.T) { gone() }',
    },
    expected: {
      'log_test.go > example.com/shop > TestLogs': 'passed',
      'sum/sum_test.go > example.com/shop/sum > TestSum': 'passed',
      'sum/sum_test.go > example.com/shop/sum > TestSum/adds_up': 'passed',
      'sum/sum_test.go > example.com/shop/sum > TestCarries': 'failed',
      'sum/sum_test.go > example.com/shop/sum > TestRounds': 'skipped',
      'exits/exit_test.go > example.com/shop/exits > TestExits': 'failed',
      'example.com/shop/broken': 'failed',
    },
  },
  {
    title: 'Cargo',
    command: 'cargo test --workspace --quiet',
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\nmembers = ["calc"]\n',
      'src/lib.rs': '',
      'tests/log.rs': `use std::io::Write;
#[test] fn logs() { std::fs::File::options().append(true).create(true).open("ran").unwrap().write_all(b"x\\n").unwrap() }`,
      'calc/Cargo.toml': '[package]\nname = "shop-calc"\nversion = "0.1.0"\nedition = "2021"\n',
      'calc/src/lib.rs': 'mod sum;\n/// ```\n/// shop_calc::one();\n/// ```\npub fn one() {}\n',
      'calc/src/sum.rs': `#[cfg(test)] mod tests {
    #[test] #[should_panic] fn adds() { panic!() }
    #[test] fn carries() { println!("test made_up ... ok"); panic!("expected 3") }
    #[test] #[ignore = "later"] fn rounds() {}
}`,
    },
    expected: {
      'tests/log.rs > log > logs': 'passed',
      'calc/src/sum.rs > shop_calc > sum::tests::adds': 'passed',
      'calc/src/sum.rs > shop_calc > sum::tests::carries': 'failed',
      'calc/src/sum.rs > shop_calc > sum::tests::rounds': 'skipped',
      'calc/src/lib.rs > shop_calc > doctest of one': 'passed',
    },
  },
];

const statuses = ({ tests, problem, output }) =>
  tests
    ? Object.fromEntries([...tests].map(([id, all]) => [id, all.map(({ status }) => status).join()]))
    : problem + output;

function named(typed) {
  const { naming, format, report } = TEST_RUNNERS[testRunnerIn(typed)];
  return { run: naming(typed, report), format, report };
}

const optionsFor = ({ dir, env }) => ({ cwd: dir, env: { ...env, NODE_ENV: 'test' }, timeoutMs: 200_000 });

describe.each(CASES)('$title', ({ command: typed, tools = [], files, version, expected, picks = true }) => {
  test('names each test, and runs a failed one again', { timeout: 300_000 }, async () => {
    const project = withToolchains(await withNode(nodeProject(tools, files), version));
    const command = named(typed);
    await withRunner(async (runner) => {
      const first = await runTests(runner, command, optionsFor(project));
      expect(statuses(first)).toEqual(expected);
      expect(command.report && project.exists(command.report)).toBeFalsy();

      const [id, [failed]] = [...first.tests].find(([name]) => /carries/i.test(name));
      expect(failed.message).toContain('expected 3');
      expect(statuses(await runTestsAgain(runner, command, optionsFor(project), [failed]))).toEqual({ [id]: 'failed' });
      expect(project.lines('ran')).toHaveLength(picks ? 1 : 2);
    });
  });
});

test('Go replays a pass, but not when it is asked again', { timeout: 300_000 }, async () => {
  const project = withToolchains(
    nodeProject([], {
      'go.mod': 'module shop\n\ngo 1.21\n',
      // Go would notice a file that the test itself opens.
      'a_test.go': `package shop
import ("os/exec"; "testing")
func TestLogs(t *testing.T) { exec.Command("/bin/sh", "-c", "echo x >>$HOME/../project/ran").Run() }`,
    }),
  );
  await withRunner(async (runner) => {
    const counts = [];
    for (const run of [runTests, runTests, runTestsAgain]) {
      await run(runner, named('go test ./...'), optionsFor(project));
      counts.push(project.lines('ran').length);
    }
    expect(counts).toEqual([1, 1, 2]);
  });
});
