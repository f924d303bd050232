import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../../../src/author/presets/catalogue.ts';
import { readAnswersFile } from '../../../../src/spec/read.ts';
import { createProject, REPOSITORY } from '../../../support/project.js';

const answersOf = (name) => readAnswersFile(join(REPOSITORY, `presets/${name}.yaml`));
const adapted = (name, files) => CATALOGUE[name].adapt(answersOf(name), createProject(files).dir);

const PYTEST = 'PATH=$PWD/.venv/bin:$PATH pytest -q';
const TESTS = { 'tests/test_a.py': '' };

describe('the Python presets', () => {
  test('use and copy a virtualenv of any name', () => {
    const answers = adapted('ruff', { ...TESTS, 'py312/pyvenv.cfg': '' });
    expect(answers).toMatchObject({
      local_proxy_command: 'PATH=$PWD/py312/bin:$PATH pytest -q',
      runtime: { copy: ['py312'] },
    });
    expect(JSON.stringify(answers)).not.toContain('.venv');
  });

  test.each([
    [{ 'src/shop/a.py': '' }, 'PYTHONPATH=$PWD/src$'],
    [{ 'shop/a.py': '' }, 'PYTHONPATH=$PWD$'],
    [{ 'src/__init__.py': '' }, 'PYTHONPATH=$PWD$'],
  ])("without one, put the checkout's code first in %j", (files, setting) => {
    expect(adapted('pytest', files).target_discovery_command.run).toContain(setting);
  });

  test('find tests three folders down', () => {
    expect(adapted('ruff', { 'libs/shop/tests/cart_test.py': '' }).local_proxy_command).toContain('pytest');
  });

  test("do not take an installed package's tests for the project's", () => {
    const files = { 'venv/pyvenv.cfg': '', 'venv/lib/test_a.py': '', 'a.py': '' };
    expect(adapted('ruff', files).local_proxy_command).toBe('none');
  });

  test.each([
    [{ 'a.py': '' }, ' .'],
    [{ 'src/shop/a.py': '' }, ' src'],
    [{ 'mypy.ini': '\uFEFF[mypy]\r\n\r\nstrict = True\r\nfiles = a.py\r\n' }, ''],
    [{ 'setup.cfg': '[mypy]\nmodules: a\n' }, ''],
    [{ 'pyproject.toml': '[tool.mypy]\npackages = ["shop"]\n' }, ''],
    [{ 'pyproject.toml': '[tool.mypy]\nstrict = true\n[tool.setuptools]\npackages = ["shop"]\n' }, ' .'],
  ])('with %j, give mypy "%s"', (files, paths) => {
    expect(adapted('mypy', files).target_discovery_command.run.split('--show-error-codes')[1]).toBe(paths);
  });
});

test.each([
  ['{"scripts": {"test": "jest"}}', 'npm test'],
  ['\uFEFF{"scripts": {"test": "jest"}}\r\n', 'npm test'],
  ['{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}', 'none'],
  ['{}', 'none'],
])('with the package.json %j, the local proxy of eslint is %s', (manifest, command) => {
  expect(adapted('eslint', { 'package.json': manifest }).local_proxy_command).toBe(command);
});

test.each([
  [{ 'package.json': '{"scripts": {"test": "jest"}}' }, 'npm test', ['node_modules']],
  [{ 'Cargo.toml': '' }, answersOf('clippy').local_proxy_command, answersOf('clippy').runtime.copy],
  [{ 'go.mod': '' }, 'go test ./...', answersOf('go-vet').runtime.copy],
  [{ ...TESTS, '.venv/pyvenv.cfg': '' }, PYTEST, ['.venv']],
  [{ Makefile: 'all:\r\ntest: all\r\n' }, 'make test', undefined],
  [{ 'test/a.bats': '', 'test/b.bats': '' }, 'bats test', undefined],
  [{ 'a.bats': '' }, 'bats .', undefined],
  [{ Makefile: 'test := 1\n' }, 'none', undefined],
])('a preset for any language finds the tests of %j', (files, command, copy) => {
  const { local_proxy_command, runtime } = adapted('pattern', files);
  expect([local_proxy_command, runtime.copy]).toEqual([command, copy]);
});

test('shellcheck adds the scripts that have no extension, for the shells that it knows', () => {
  const files = {
    'bin/a b': '#!/usr/bin/env bash\r\n',
    configure: '#!/bin/sh -e\n',
    'bin/fishy': '#!/usr/bin/fish\n',
    'bin/z': '#!/bin/zsh\n',
    README: 'Start it with\n#!/bin/sh\n',
  };
  expect(adapted('shellcheck', files).target_discovery_command.run).toContain("'*.bash' 'bin/a b' configure |");
});

test('pattern takes its text as one shell word, and as it is', () => {
  const answers = CATALOGUE.pattern.fill(answersOf('pattern'), "$(it's) $&");
  expect(answers.goal).toBe('No file uses "$(it\'s) $&" any more.');
  expect(answers.target_discovery_command.run).toContain("-e '$(it'\\''s) $&' --");
});

test.each([
  ['failing-tests', { 'package.json': '{"scripts": {"test": "jest"}}' }, ['npx jest', 'npm test']],
  ['mypy', { ...TESTS, 'env/pyvenv.cfg': '' }, ['env/bin/mypy', 'env/bin/pytest']],
  ['shellcheck', { Makefile: 'test:\n' }, ['shellcheck', 'make test']],
  ['failing-prs', { 'go.mod': '' }, ['git push', 'go test']],
])('%s allows the tools of %j', (name, files, commands) => {
  expect(adapted(name, files).runtime.allow).toEqual(expect.arrayContaining(commands));
});

test('what the tests need is copied only by a preset that has checkouts', () => {
  const files = { 'package.json': '{"scripts": {"test": "jest"}}' };
  expect(adapted('labelled-issues', files)).toMatchObject({
    local_proxy_command: 'none',
    runtime: { copy: ['node_modules'] },
  });
  expect(adapted('sqlite-queue', files).runtime.copy).toBeUndefined();
});
