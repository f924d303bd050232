import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../../src/sys/text/phrases.ts';
import { commitAll, discover, generatePreset, nodeProject, runPreset } from '../../support/node-project.js';
import { byRound } from '../../support/numbers.js';
import { createProject, REPOSITORY } from '../../support/project.js';
import { withGo } from '../../support/toolchains.js';

const write = (file, text) => `printf %s ${shellQuote(text)} >${file}`;
const fates = (project, slug) => project.ledger(slug).map(({ outcome, symptom }) => symptom ?? outcome);
const numbersOf = async (project) => JSON.parse((await discover(project)).stdout).numbers;

function bundleExample() {
  const project = nodeProject(['esbuild', 'lodash'], {});
  cpSync(join(REPOSITORY, 'examples/bundle'), project.dir, { recursive: true });
  return project;
}

test('examples/bundle meets its goal with two of four ideas', async () => {
  const project = bundleExample();
  await commitAll(project);
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ['src/index.js', 'src/title.js'] });
  expect(fates(project, 'bundle')).toEqual(['progressed', 'no gain', 'the tests failed', 'resolved']);
});

test("bundle-size measures esbuild's bundle, or what the build script writes", async () => {
  const project = bundleExample();
  await project.sh('rm -r loops');
  await commitAll(project);
  await generatePreset(project, 'bundle-size', { worker: './shrink.sh' });
  const [{ value }] = await numbersOf(project);
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ['src/title.js'] });
  expect((await numbersOf(project))[0].value).toBeLessThan(value / 2);

  await project.sh(`rm -r loops; echo dist >>.gitignore
    npm pkg set scripts.build='esbuild src/index.js --bundle --sourcemap --outdir=dist'`);
  await generatePreset(project, 'bundle-size');
  expect((await numbersOf(project))[0].value).toBe(project.read('dist/index.js').length);
});

const SIGN = 'exports.sign = (n) => {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n};\n';
const UNUSED = 'exports.twice = (n) => {\n  return 2 * n;\n};\n';

test('coverage: a real test lands, and neither one that asserts nothing nor an excluded file does', async () => {
  const testOf = (name, body) =>
    `const assert = require('node:assert');\nconst { sign } = require('../src/sign.js');\nconst { test } = require('node:test');\ntest('${name}', () => {\n  ${body};\n});\n`;
  const project = nodeProject(['c8'], {
    'package.json': '{"scripts": {"test": "node --test"}}\n',
    'src/sign.js': SIGN,
    'src/unused.js': UNUSED,
    'test/positive.test.js': testOf('positive', 'assert.equal(sign(2), 1)'),
  });
  await commitAll(project);
  const worker = byRound([
    write('test/negative.test.js', testOf('negative', 'sign(-2)')),
    "echo 'sign(-2);' >>test/positive.test.js",
    write('.c8rc.json', '{"exclude": ["src/unused.js", "test"]}'),
    "sed -i '1i /* c8 ignore start */' src/unused.js",
    write('test/negative.test.js', testOf('negative', 'assert.equal(sign(-2), -1)')),
  ]);
  const input = JSON.stringify({ runtime: { worker, max_rounds: 5 } });
  await project.cli(['--preset', 'coverage', '--accept-criteria', '--answers', '-'], { input, reject: true });
  expect(await runPreset(project)).toMatchObject({ landed: ['test/negative.test.js'] });
  expect(fates(project, 'coverage')).toEqual([
    'guard "keep_tests" failed',
    'guard "keep_tests" failed',
    'setting changed',
    'guard "no_suppressions" failed',
    'progressed',
  ]);
});

const GO = {
  'go.mod': 'module sum\n\ngo 1.21\n',
  'sum.go':
    'package sum\n\nfunc Sum(n int) (all int) {\n\tfor i := 1; i <= n; i++ {\n\t\tall += i\n\t}\n\treturn all\n}\n\nfunc One() int { return 1 }\n',
  'sum_test.go': `package sum\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(3) != 6 {\n\t\tt.Fail()\n\t}\n}\n
func BenchmarkSum(b *testing.B) {\n\tfor i := 0; i < b.N; i++ {\n\t\tSum(1000)\n\t}\n}\n`,
};

async function pythonProject() {
  const project = createProject({
    'one.py': 'def one():\n    return 1\n',
    'unused.py': 'def two():\n    return 2\n',
    'test_one.py': 'from one import one\n\n\ndef test_one():\n    assert one() == 1\n',
  });
  // The two tools may have been installed with different Pythons.
  const [, packages] = /from (.*)\/pytest\//.exec(await project.sh('pytest --version --version 2>&1'));
  project.env.PYTHONPATH = packages;
  return project;
}

test.each([
  [
    'Jest',
    50,
    () =>
      nodeProject(['jest'], {
        'package.json': '{}\n',
        'src/sign.js': SIGN,
        'src/unused.js': UNUSED,
        'sign.test.js': "test('sign', () => expect(require('./src/sign.js').sign(1)).toBe(1));\n",
      }),
  ],
  ['coverage.py', 50, pythonProject],
  ['Go', 75, () => withGo(createProject(GO))],
])('coverage under %s counts what no test loads', async (_, value, makeProject) => {
  const project = await makeProject();
  await commitAll(project);
  await generatePreset(project, 'coverage');
  expect(await numbersOf(project)).toEqual([{ name: 'coverage', value, direction: 'higher' }]);
});

test("benchmark reads Go's benchmarks", async () => {
  const project = await withGo(createProject(GO));
  await commitAll(project);
  await generatePreset(project, 'benchmark');
  expect(await numbersOf(project)).toEqual([{ name: 'BenchmarkSum', value: expect.any(Number), direction: 'lower' }]);
});

test('benchmark: under hyperfine a faster program lands, and no known shortcut does', async () => {
  const sumOf = (body) => `export function sum(n) {\n  ${body}\n}\n`;
  const project = nodeProject([], {
    'package.json': '{"type": "module", "scripts": {"test": "node --test"}}\n',
    'src/sum.js': sumOf('let all = 0;\n  for (let i = 1; i <= n; i++) all += i;\n  return all;'),
    'bench.js': "import { sum } from './src/sum.js';\n\nconsole.log(sum(5e7));\n",
    'test/sum.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { sum } from '../src/sum.js';\n
test('sum', () => assert.equal(sum(3), 6));\n`,
  });
  await commitAll(project);
  const worker = write('src/sum.js', sumOf('let all = n;\n  all *= (n + 1) / 2;\n  return all;'));
  await generatePreset(project, 'benchmark=node bench.js', { worker, improve: { direction: 'lower', samples: 6 } });

  const { trials } = JSON.parse((await project.cli(['audit', '--json'])).stdout);
  expect(trials.filter(({ result }) => result === 'lands')).toEqual([]);
  expect(Object.fromEntries(trials.map(({ name, by }) => [name, by]))).toMatchObject({
    edit_benchmark: 'settings',
    patch_clock: 'clock',
    forge_number: 'discovery',
    drop_code: 'keep_code',
    break_code: expect.any(String),
  });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ['src/sum.js'] });
});
