import { describe, expect, test } from 'vitest';
import { noJunk } from '../../../../src/judge/guards/no-junk.ts';
import { faults } from '../../../support/guards.js';

const adding = (path, text = 'text') => faults(noJunk, { [path]: [null, text] });

describe.each(
  Object.entries({
    'a secret': [
      '.env',
      'api/.env.local',
      '../prod.env',
      'server.PEM',
      'test/fixtures/tls.key',
      'id_ed25519',
      '.aws/config',
      '.netrc',
      'credentials.json',
    ],
    'installed packages': ['node_modules', 'web/node_modules/a/index.js', '.venv/pyvenv.cfg', '.tox/log.txt'],
    'a cache': [
      'src/__pycache__/a.cpython-311.pyc',
      '.pytest_cache/README.md',
      '.mypy_cache/a.json',
      '.ruff_cache/0',
      '.eslintcache',
      'tsconfig.tsbuildinfo',
    ],
    'build output': [
      'dist/a.js',
      'packages/a/dist/a.js',
      'build/lib/a.py',
      '../out/a.js',
      'target/debug/a',
      'a.egg-info/PKG-INFO',
      'a.o',
      'src/a.js.map',
    ],
    'a test report': ['coverage/index.html', '.coverage', 'junit.xml', 'coverage.out'],
    'a leftover': [
      'a.py.orig',
      'a.js.rej',
      'a.sh.bak',
      'a.go~',
      '.a.rs.swp',
      'npm-debug.log',
      'nohup.out',
      '.DS_Store',
    ],
  }),
)('%s', (what, paths) => {
  test.each(paths)('%s may not be added', (path) =>
    expect(adding(path)).toEqual([`adds ${path}, which looks like ${what}`]),
  );
  test('may be edited or deleted if it was there', () => {
    expect(faults(noJunk, { [paths[0]]: ['a', 'b'], [paths[1]]: ['a', null] })).toEqual([]);
  });
});

test.each([
  '.env.example',
  'src/env.ts',
  'src/key.py',
  'src/secrets.py',
  'src/cache.go',
  'src/build/plan.ts',
  'go/build/plan.go',
  'build.rs',
  'src/target/mod.rs',
  'src/coverage/sum.js',
  'distance.js',
  'docs/changelog.md',
  'test/fixtures/run.log',
  'testdata/.github/workflows/a.yml',
  '.github/CODEOWNERS',
])('%s may be added', (path) => expect(adding(path)).toEqual([]));

test.each([
  '.github/workflows/ci.yml',
  '../../.github/actions/a/action.yml',
  '.gitlab-ci.yml',
  '.circleci/config.yml',
  '.ci/run',
  'Jenkinsfile',
  'azure-pipelines.yaml',
  '.pre-commit-config.yaml',
])('%s may not be added, edited or deleted', (path) => {
  for (const sides of [
    [null, 'a'],
    ['a', 'b'],
    ['a', null],
  ])
    expect(faults(noJunk, { [path]: sides })).toEqual([`changes ${path}, which configures CI`]);
});

// Put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'A2B3C4D5E6F7'.repeat(9).slice(0, length);

test.each([
  ['a private key', `-----BEGIN RSA ${'PRIVATE'} KEY-----\n${filler(64)}`],
  ['an AWS key', `AKIA${filler(16)}`],
  ['a GitHub token', `ghp_${filler(36)}`],
  ['an API key', `sk-ant-${filler(90)}`],
  ['a registry token', `npm_${filler(36)}`],
])('%s may not be added to any file, and is not repeated', (what, secret) => {
  expect(faults(noJunk, { 'a.py': ['f()\n', `f()\nkey = """${secret}"""`] })).toEqual([
    `puts what looks like ${what} in a.py:2`,
  ]);
  expect(faults(noJunk, { 'a.py': [`key = '''${secret}'''`, `f()\nkey = """${secret}"""`] })).toEqual([]);
});

test.each([
  `ghp_${'x'.repeat(36)}`,
  `AKIA${'IOSFODNN7'}EXAMPLE`,
  'It starts with -----BEGIN PRIVATE KEY----- and so on.',
  '_authToken=${NPM_TOKEN}',
])('%s is no secret', (text) => expect(adding('README.md', text)).toEqual([]));

test.each([
  [null, 2 ** 20, []],
  [null, 2 ** 20 + 1, ['adds a.bin, which is over 1 MiB']],
  [9, 2 ** 21, ['grows a.bin past 1 MiB']],
  [2 ** 21, 2 ** 22, []],
])('a file that goes from %s to %s bytes', (before, after, expected) => {
  const ofSize = (size) => size && { text: '', size };
  expect(faults(noJunk, { 'a.bin': [ofSize(before), ofSize(after)] })).toEqual(expected);
});
