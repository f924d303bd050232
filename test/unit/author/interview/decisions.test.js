import { expect, test } from 'vitest';
import { EDGE_CASES } from '../../../../src/author/interview/edge-cases.ts';
import { guessDependencies, proposeIsolation, proposeSafeguards } from '../../../../src/author/interview/isolation.ts';
import { keyWarning, proposeKeys } from '../../../../src/author/interview/keys.ts';
import { looksLikeFindings } from '../../../../src/author/interview/trial.ts';
import { criterionWarning, readOnlyWarning, searchScopeWarning } from '../../../../src/author/interview/warnings.ts';
import { resolveAnswers } from '../../../../src/spec/resolve.ts';
import { REPOSITORY } from '../../../support/project.js';

test.each([
  ['Checks pass on all our open pull requests', true],
  ['The goal is met', true],
  ['It works', true],
  ['All required checks pass on the head commit', false],
  ['No test was deleted', false],
])('the criterion %j is doubted: %s', (criterion, isDoubted) => {
  expect(Boolean(criterionWarning(criterion, 'Every open pull request of ours has passing checks.'))).toBe(isDoubted);
});

test('a command that looks like a write is doubted', () => {
  expect(readOnlyWarning('eslint --fix .')).toContain('--fix');
  expect(readOnlyWarning('docker run --rm lint --fix-dry-run src/rm.js')).toBeUndefined();
});

test.each([
  ['grep -rl old .', true],
  ['grep -i -R "old name" ./ | sort', true],
  ['grep -rl old ./src', false],
  ['grep -rl --include=*.py old .', false],
])('the search %j would find the loop itself: %s', (command, isDoubted) => {
  expect(Boolean(searchScopeWarning(command))).toBe(isDoubted);
});

const keysFor = (...lists) => proposeKeys({ lists, root: '/p' }).map(({ key }) => key.join('+'));

test('proposed keys are in every record, unique within each command, and steady', () => {
  const record = (n) => ({
    title: `t${n}`,
    updatedAt: `d${n}`,
    headRefOid: `s${n}`,
    head: { ref: `b${n}` },
    number: n,
  });
  expect(keysFor([{ ...record(1), id: 1 }, record(2)], [record(2)])).toEqual(['number', 'head.ref', 'title']);
});

test('where only the line number is unique, a pair and a grouping are proposed instead', () => {
  const findings = ['a x', 'a y', 'b x'].map((text, line) => ({ line, file: text[0], rule: text[2] }));
  expect(keysFor(findings)).toEqual(['file+rule', 'file']);
});

test('a key that shifts is doubted, but whole lines are not', () => {
  for (const path of ['line', 'lineNumber', 'location.row', 'updated_at'])
    expect(keyWarning(['file', path])).toContain(path);
  for (const path of ['line', 'number', 'pipeline']) expect(keyWarning([path])).toBeUndefined();
});

test.each([
  ['diagnostic_only', 'gh pr list', []],
  ['worker_owned_writes', 'gh pr list', ['verify', 'pending']],
  ['choose_each_run', 'sqlite3 q.db', ['verify', 'mutable_state']],
])('%s over %j raises %j', (write_mode, target_discovery_command, keys) => {
  const { valid } = resolveAnswers({ write_mode, target_discovery_command });
  expect(EDGE_CASES.filter(({ applies }) => applies(valid)).flatMap(({ remedy }) => remedy?.key ?? [])).toEqual(keys);
});

test.each([
  ['npx eslint -c rules.json -f json .', 'worktree'],
  ['gh pr list --json number', 'scratch'],
  ['curl -fsS "$URL/dead"', 'none'],
  ['curl -fsS "$URL/health" && sqlite3 queue.db "select id from dead"', 'none'],
  ['sqlite3 -json queue.db "select id from dead"', 'none'],
])('for %j, the isolation proposed is %s', (target_discovery_command, isolation) => {
  expect(proposeIsolation(resolveAnswers({ target_discovery_command }).valid)).toBe(isolation);
});

const projectWith = ({ tracked = [], untracked = [], missing = [] }) => ({
  tracked,
  exists: (path) => [...tracked, ...untracked].some((file) => `${file}/`.startsWith(`${path}/`)),
  isInstalled: (program) => !missing.includes(program),
});

test.each([
  [
    { tracked: ['package-lock.json', 'pnpm-lock.yaml', 'uv.lock'] },
    { setup: 'pnpm install --frozen-lockfile && uv sync --frozen' },
  ],
  [
    { tracked: ['package-lock.json', 'uv.lock'], untracked: ['.venv/bin/python'] },
    { copy: ['.venv'], setup: 'npm ci' },
  ],
  [{ tracked: ['uv.lock'], missing: ['uv'] }, {}],
  [{ tracked: ['vendor/modules.txt', 'Cargo.lock'] }, {}],
])('a checkout of %j gets %j', (project, dependencies) => {
  expect(guessDependencies(projectWith(project))).toEqual(dependencies);
});

const GUARDED = { 'runtime.copy': ['.venv'] };
test.each([
  [
    'worktree',
    'uv run ruff check --config lint/rules',
    {},
    { ...GUARDED, 'runtime.protect': ['**/lint/rules'], local_proxy_command: 'pytest' },
  ],
  ['worktree', { run: './test.sh', format: 'junit' }, {}, GUARDED],
  ['worktree', 'ruff check', { isolation: 'worktree' }, {}],
  ['scratch', 'ruff check', {}, { 'runtime.copy': ['.venv'] }],
  ['none', 'ruff check', {}, {}],
])('with %s, %j and the settings %j are proposed %j', (isolation, target_discovery_command, runtime, proposal) => {
  const { valid } = resolveAnswers({ target_discovery_command, runtime });
  expect(proposeSafeguards(isolation, valid, { copy: ['.venv'], tests: () => 'pytest' })).toEqual(proposal);
});

test.each([
  ['[{"file":"a","message":"unused"}]', true],
  ['{"message":"a"}\n{"message":"b"}', true],
  ['{"filePath":"a"}', true],
  ['README.md\nLICENSE\n', true],
  ['{"message":"Bad credentials"}', false],
  ['{"errors":[{"type":"RATE_LIMITED"}]}', false],
  ['[{"file":"a"},', false],
  ['Error: not logged in', false],
  ['[]', false],
  ['', false],
])('after a non-zero exit, %j looks like findings: %s', (text, looksSo) => {
  expect(looksLikeFindings(text, REPOSITORY)).toBe(looksSo);
});
