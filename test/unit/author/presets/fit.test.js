import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { enforcementOf } from '../../../../src/author/interview/enforcement.ts';
import { guessTests } from '../../../../src/author/interview/isolation.ts';
import { CATALOGUE } from '../../../../src/author/presets/catalogue.ts';
import { assemble } from '../../../../src/author/presets/parts.ts';
import { typedTests } from '../../../../src/author/project/suites.ts';
import { readAnswersFile } from '../../../../src/spec/read.ts';
import { resolveAnswers } from '../../../../src/spec/resolve.ts';
import { createProject, REPOSITORY } from '../../../support/project.js';

/** The spec that a preset gives in a project with these files. It must be valid, and draw no warning. */
function specIn(name, files, value) {
  const { dir } = createProject(files);
  if (value) execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd: dir });
  const answers = readAnswersFile(join(REPOSITORY, `presets/${name}.yaml`));
  const parts = CATALOGUE[name].parts?.(dir, value);
  const { spec, errors, warnings, openQuestions } = resolveAnswers(parts ? assemble(answers, parts, dir) : answers);
  expect([...errors, ...warnings, ...openQuestions]).toEqual([]);
  return spec;
}

const manifest = (scripts, rest) => JSON.stringify({ scripts, ...rest });
const withScripts = (scripts) => ({ 'package.json': manifest(scripts) });
const lastLine = (script) =>
  script
    .split('\n')
    .at(-1)
    .replace(/^(?:\w*PATH=\S+ )+/, '');
const listed = (spec) => spec.target_discovery_command.map(({ run }) => lastLine(run));
/** Each command of the tests, without the options that make a runner name them. */
const tested = ({ tests }) =>
  tests.map(({ run }) =>
    lastLine(run).replace(/ (?:--no-bail|--ci|--bail=0|--test-reporter=spec|--maxfail=0)\b[^&]*[^& ]/, ' …'),
  );

const TESTS = { 'tests/test_a.py': '' };
const GO = { 'go.mod': '', 'a/a_test.go': '' };

test.each(Object.keys(CATALOGUE))('%s is complete in an empty folder', (name) => {
  expect(specIn(name, {}, name === 'pattern' ? 'old' : undefined).loop_slug).toBe(name);
});

test.each(Object.keys(CATALOGUE))('%s has each gate that its criteria name', (name) => {
  const files = { ...withScripts({ test: 'jest' }), ...TESTS, ...GO, 'Cargo.toml': '' };
  const spec = specIn(name, files, name === 'pattern' ? 'old' : undefined);
  expect(enforcementOf(spec).flatMap(({ missing }) => missing)).toEqual([]);
});

describe("a tool gets the project's own arguments", () => {
  test.each([
    ['eslint', {}, ['eslint . --format json']],
    ['eslint', withScripts({ lint: 'eslint src test' }), ['eslint src test --format json']],
    [
      'eslint',
      withScripts({
        'lint:fix': 'eslint --fix lib',
        lint: 'run-s lint:js lint:css',
        'lint:js': 'cross-env A=1 eslint --cache --max-warnings 0 -c "my config.js" "src/**/*.js"',
        'lint:css': 'stylelint',
      }),
      ['A=1 eslint -c "my config.js" "src/**/*.js" --format json'],
    ],
    [
      'eslint',
      withScripts({ lint: 'eslint a && tsc && npx eslint b' }),
      ['eslint a --format json', 'eslint b --format json'],
    ],
    ['eslint', withScripts({ lint: 'eslint $(git diff --name-only)' }), ['eslint . --format json']],
    ['eslint', { 'eslint-suppressions.json': '{}' }, ['eslint --pass-on-unpruned-suppressions . --format json']],
    ['biome', withScripts({ check: 'biome ci src' }), [expect.stringMatching(/^biome check src --reporter=sarif/)]],
    [
      'ruff',
      { Makefile: 'fmt:\r\n\truff check --fix\r\nlint:\r\n\t@uv run ruff check \\\r\n\t  src\r\n' },
      [expect.stringMatching(/^ruff check src --no-fix/)],
    ],
    [
      'clippy',
      { Makefile: 'lint:\n\tcargo clippy --all-features -- -D warnings\n' },
      [
        'cargo clippy --target-dir target --all-features --keep-going --message-format json -- -D warnings --cap-lints warn',
      ],
    ],
  ])('%s in %j', (name, files, commands) => {
    expect(listed(specIn(name, files))).toEqual(commands);
  });

  test('the settings that they name are protected, whatever they are called', () => {
    const { runtime } = specIn('eslint', withScripts({ lint: 'eslint -c ./tools/lint.js --rulesdir=rules src' }));
    expect(runtime.protect).toEqual(['**/tools/lint.js', '**/rules']);
  });

  test('its fixer gets their options, and the files of the batch in place of their paths', () => {
    const { runtime } = specIn('eslint', withScripts({ lint: 'eslint --ext .ts src -c a.js --no-inline-config test' }));
    expect(runtime.workers[0].worker).toContain(' sh eslint --ext .ts -c a.js --no-inline-config --quiet --fix -- <');
  });

  test.each([
    [{ 'a.py': '' }, 'mypy .'],
    [{ 'src/shop/a.py': '' }, 'mypy src'],
    [{ 'mypy.ini': '\uFEFF[mypy]\r\n\r\nstrict = True\r\nfiles = a.py\r\n' }, 'mypy'],
    [{ 'setup.cfg': '[mypy]\nmodules: a\n' }, 'mypy'],
    [{ 'pyproject.toml': '[tool.mypy]\npackages = ["shop"]\n' }, 'mypy'],
    [{ 'pyproject.toml': '[tool.mypy]\nstrict = true\n[tool.setuptools]\npackages = ["shop"]\n' }, 'mypy .'],
  ])('mypy in %j is %j', (files, command) => {
    expect(listed(specIn('mypy', files))).toEqual([`${command} --no-pretty --show-error-codes`]);
  });

  test.each([
    [{ 'tsconfig.json': '{}' }, ['tsc']],
    [
      withScripts({ typecheck: 'tsc --noEmit --strict -p src', build: 'tsc -p b.json' }),
      ['tsc --strict -p src/tsconfig.json'],
    ],
    [
      {
        'tsconfig.json': '{"files": [], "references": [{"path": "./app.json"}, {"path": "node"}]}',
        ...withScripts({ check: 'tsc -b' }),
      },
      ['tsc -p app.json', 'tsc -p node/tsconfig.json'],
    ],
    [
      {
        'pnpm-workspace.yaml': 'packages: [p/*]',
        'p/a/package.json': '{}',
        'p/a/tsconfig.json': '{}',
        'p/b/package.json': '{}',
      },
      ['tsc -p p/a/tsconfig.json'],
    ],
  ])('tsc in %j checks %j', (files, commands) => {
    expect(listed(specIn('tsc-errors', files)).map((run) => run.split(' --emitD')[0])).toEqual(commands);
  });

  test('shellcheck adds the scripts that have no extension, for the shells that it knows', () => {
    const files = {
      'bin/a b': '#!/usr/bin/env bash\r\n',
      configure: '#!/bin/sh -e\n',
      'bin/fishy': '#!/usr/bin/fish\n',
      'bin/z': '#!/bin/zsh\n',
      README: 'Start it with\n#!/bin/sh\n',
    };
    expect(listed(specIn('shellcheck', files))[0]).toContain("'*.bash' 'bin/a b' configure |");
  });
});

describe("Node's tests", () => {
  test.each([
    [{ test: 'jest' }, ['jest …']],
    [
      {
        pretest: 'npm run build && npm run lint',
        lint: 'eslint src',
        build: 'a && b',
        test: 'nyc --reporter=text mocha --reporter dot --recursive',
      },
      ['npm run build && nyc --reporter=text mocha --recursive …'],
    ],
    [
      {
        test: 'run-s lint test:*',
        lint: 'eslint . && prettier -c .',
        'test:a': 'vitest',
        'test:b': 'node --test b',
        posttest: 'tsd',
      },
      ['prettier -c . && vitest run …', 'node --test … && tsd'],
    ],
    [{ test: 'cross-env TZ=UTC yarn unit --silent', unit: 'jest' }, ['TZ=UTC jest --silent …']],
    [{ test: 'cd app && jest; cd .. && ./after' }, ['cd app && jest … && cd .. && ./after']],
    [{ test: 'standard --env mocha && tape' }, ['npm test']],
    [{ test: 'eslint . && tape' }, ['tape']],
    [{ test: 'node wrap.js eslint lib && node wrap.js mocha' }, ['node wrap.js mocha …']],
    [{ test: 'jest || true' }, ['npm test']],
    [{ test: 'jest --config $npm_package_config_jest' }, ['npm test']],
    [{ test: 'npm test' }, ['npm test']],
    [{ test: 'eslint .' }, []],
    [{ test: 'echo "Error: no test specified" && exit 1' }, []],
  ])('with the scripts %j are %j', (scripts, commands) => {
    expect(tested(specIn('eslint', withScripts(scripts)))).toEqual(commands);
  });

  test.each([
    ['tsc --noEmit && jest', 'jest …'],
    ['tsc && jest', '{ tsc || true; } && jest …'],
  ])('of %j are %j for tsc-errors', (script, command) => {
    expect(tested(specIn('tsc-errors', withScripts({ test: script })))).toEqual([command]);
  });

  test.each([`\uFEFF${manifest({ test: 'jest' })}\r\n`])('are found in the package.json %j', (text) => {
    expect(specIn('eslint', { 'package.json': text }).tests).toMatchObject([
      { format: 'jest', report: '.loop/jest.json' },
    ]);
  });

  test.each([
    [{ 'package.json': manifest({ test: 'npm test --workspaces' }, { workspaces: ['p/*', '!p/old'] }) }],
    [{ 'package.json': manifest({}, { workspaces: { packages: ['p/{a,b}'] } }) }],
    [
      {
        'package.json': manifest({ test: 'pnpm -r test' }),
        'pnpm-workspace.yaml': "packages:\r\n  - p/*\r\n  - '!p/old'",
      },
    ],
  ])("are each package's in the workspace %j", (files) => {
    const packages = {
      'p/a/package.json': manifest({ test: 'jest', lint: 'eslint src' }),
      'p/b/package.json': manifest({ test: 'mocha' }),
      'p/old/package.json': manifest({ test: 'jest' }),
    };
    const spec = specIn('eslint', { ...files, ...packages });
    expect(tested(spec)).toEqual(['cd p/a && jest …', 'cd p/b && mocha …']);
    expect(spec.target_discovery_command).toMatchObject([{ run: expect.stringMatching(/\ncd p\/a\neslint src /) }]);
  });
});

describe('the Python presets', () => {
  test('use and copy a virtualenv of any name', () => {
    const spec = specIn('ruff', { ...TESTS, 'py312/pyvenv.cfg': '' });
    expect(spec).toMatchObject({
      tests: [{ run: expect.stringContaining('PATH=$PWD/py312/bin:$PATH pytest -q'), format: 'junit' }],
      runtime: { copy: ['py312'] },
    });
    expect(JSON.stringify(spec)).not.toContain('.venv');
  });

  test.each([
    [{ 'src/shop/a.py': '' }, 'PYTHONPATH=$PWD/src$'],
    [{ 'shop/a.py': '' }, 'PYTHONPATH=$PWD$'],
    [{ 'src/__init__.py': '' }, 'PYTHONPATH=$PWD$'],
  ])("without one, put the checkout's code first in %j", (files, setting) => {
    expect(specIn('pytest', files).target_discovery_command[0].run).toContain(setting);
  });

  test('find tests three folders down', () => {
    expect(tested(specIn('ruff', { 'libs/shop/tests/cart_test.py': '' }))).toEqual(['pytest -q …']);
  });

  test("do not take an installed package's tests, or another language's, for theirs", () => {
    expect(specIn('ruff', { 'venv/pyvenv.cfg': '', 'venv/lib/test_a.py': '', 'a.py': '', ...GO }).tests).toEqual([]);
  });
});

describe('a preset for any language', () => {
  test.each([
    [withScripts({ test: 'tape' }), 'npm test', ['node_modules']],
    [
      { 'Cargo.toml': '', 'a/Cargo.toml': '' },
      'cargo test --no-fail-fast --workspace --target-dir target 2>&1',
      ['/target', 'Cargo.lock'],
    ],
    [GO, 'go test -json -vet=off ./...', ['vendor', 'go.work{,.sum}']],
    [{ ...TESTS, '.venv/pyvenv.cfg': '' }, 'pytest -q …', ['.venv']],
    [{ Makefile: 'all:\r\ntest: all\r\n' }, 'make test'],
    [{ 'test/a.bats': '', 'test/b.bats': '' }, 'bats test'],
    [{ 'a.bats': '' }, 'bats .'],
    [{ Makefile: 'test := 1\n' }],
  ])('finds the tests of %j', (files, command, copy = []) => {
    const spec = specIn('shellcheck', files);
    expect([tested(spec).join(), spec.runtime.copy ?? []]).toEqual([command ?? '', copy]);
  });

  const MIXED = { ...withScripts({ test: 'jest' }), ...TESTS, 'api/go.mod': '', 'api/a_test.go': '' };
  const [NODE, PYTHON, API] = ['jest …', 'pytest -q …', 'cd api && go test -json -vet=off ./...'];

  test.each([
    [['a.py', 'README.md'], [PYTHON]],
    [
      ['a.ts', 'api/a.go'],
      [NODE, API],
    ],
    [['schema.sql'], [NODE, PYTHON, API]],
  ])('with targets in %j takes the tests %j', (targets, commands) => {
    const files = Object.fromEntries(targets.map((file) => [file, 'oldName']));
    expect(tested(specIn('pattern', { ...MIXED, ...files }, 'oldName'))).toEqual(commands);
  });
});

test('pattern takes its text as one shell word, and as it is', () => {
  const spec = specIn('pattern', {}, "$(it's) $&");
  expect(spec.goal).toBe('No file uses "$(it\'s) $&" any more.');
  expect(listed(spec)[0]).toContain("-e '$(it'\\''s) $&' --");
});

test.each([
  ['failing-tests', { ...withScripts({ test: 'jest' }), 'node_modules/.bin/jest': '' }, ['npx jest', 'npm test']],
  ['mypy', { ...TESTS, 'env/pyvenv.cfg': '' }, ['env/bin/mypy', 'env/bin/pytest']],
  ['shellcheck', { Makefile: 'test:\n' }, ['shellcheck', 'make test']],
  ['failing-prs', GO, ['git push', 'go test']],
])('%s allows the tools of %j', (name, files, commands) => {
  expect(specIn(name, files).runtime.allow).toEqual(expect.arrayContaining(commands));
});

test('what the tests need is copied only by a preset that has checkouts', () => {
  const files = withScripts({ test: 'jest' });
  expect(specIn('labelled-issues', files)).toMatchObject({ tests: [], runtime: { copy: ['node_modules'] } });
  expect(specIn('sqlite-queue', files).runtime.copy ?? []).toEqual([]);
});

describe('the interview', () => {
  const files = { ...withScripts({ test: 'eslint . && jest' }), ...TESTS, '.venv/bin/pytest': '' };

  test.each([
    ['npx eslint src', ['jest …']],
    ['uv run ruff check', ['pytest -q …']],
    ['grep -rl old .', ['eslint . && jest …', 'pytest -q …']],
    ['go vet ./...', []],
  ])('proposes for %j the tests %j', (discovery, commands) => {
    const tests = [guessTests(createProject(files).dir, [discovery]) ?? []].flat();
    expect(tested({ tests })).toEqual(commands);
  });

  test.each([
    ['npm test', { format: 'jest' }],
    ['uv run pytest tests', { format: 'junit', run: expect.stringContaining('uv run pytest tests --') }],
    ['make test', 'make test'],
  ])('saves the typed tests %j as %j', (typed, answer) => {
    expect([typedTests(createProject(files).dir, typed)]).toMatchObject([answer]);
  });
});
