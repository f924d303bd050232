import { expect, test } from 'vitest';
import { readRecords } from '../../../src/measure/records.ts';
import { parseAnswers } from '../../../src/spec/read.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { parseRow } from '../../../src/state/ledger/rows.ts';
import { readCsv } from '../../../src/work/steps/sources/csv.ts';
import { ANSWERS } from '../../support/project.js';

const read = (text) => parseAnswers(Buffer.from(text), 'a.yaml');
const errorsOf = (overrides) => resolveAnswers({ ...ANSWERS, ...overrides }).errors;

test.each([
  [
    'goal: a\nrun: ! grep -rq HACK src',
    `a.yaml:2: run: YAML would drop the "!" at its start.\n  Put it in single quotes: '! grep -rq HACK src'`,
  ],
  ['if: !last.ok && vars.a', `'!last.ok && vars.a'`],
  ['protect:\n  - !test/a.js\n  - test', `'!test/a.js'`],
  ['run: &>/dev/null make', `'&>/dev/null make'`],
  ['run: grep -rl "TODO #1" src', `Put it in single quotes: 'grep -rl "TODO #1" src'`],
  ["run: grep -rl 'a # b' src", `'grep -rl ''a # b'' src'`],
  ['goal: Close issue #12', `'Close issue #12'`],
  ['goal: close #12', `'close #12'`],
  ['success_criteria:\n  - Posted in #general', `'Posted in #general'`],
  ['local_proxy_command:\n  npm test\n  make lint', 'join these lines'],
  ['verify: npm test\n  ./lint.sh', 'join these lines'],
  ['verify: >\n  npm test\n  npm run lint', 'join these lines'],
  ['run: "grep \'\\bold\\b\' src"', 'backspace'],
  ['for_each: { in: [3.9, 3.10] }', 'would read 3.10 as 3.1.\n  Write "3.10" in quotes'],
  ['for_each: { in: [007] }', 'would read 007 as 7'],
  ['for_each: { in: [{ commit: 12e34 }] }', 'would read 12e34'],
  ['for_each: { in: [0x1F] }', 'as 31'],
  ['for_each: { in: [True] }', 'as true'],
  ['protect: *.js', 'single quotes'],
  ['run: echo fixed: yes', 'single quotes'],
  ['run: "$HOME/fix" now', 'single quotes'],
  ['runtime: { a: 1, a: 2 }', 'has "a" twice'],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each([
  ["run: '! grep -q a'", '! grep -q a'],
  ['run: test ! -f a', 'test ! -f a'],
  ['run: !!str 12', '12'],
  ['a: &tests npm test\nrun: *tests', 'npm test'],
  ['run: npm test # the "quick" ones', 'npm test'],
  ["run: grep 'a' b # it's quick", "grep 'a' b"],
  ["run: The user's file # it's theirs", "The user's file"],
  ['run: none #for now', 'none'],
  ['run: echo $# a#b', 'echo $# a#b'],
  ['run: |\n  ! a #1\n  b', '! a #1\nb\n'],
  ['run: a &&\n  b\n  --flag\n  | c', 'a && b --flag | c'],
  [`run: ${'word '.repeat(15)}\n  more`, `${'word '.repeat(15)}more`],
  ['run: >-\n  docker run\n  image', 'docker run image'],
  ['run: 2.50', 2.5],
  ['run: { for_each: { in: [3.9, "3.10", -1, true, no] } }', { for_each: { in: [3.9, '3.10', -1, true, 'no'] } }],
])('%j is read as it was meant', (text, value) => {
  expect(read(text).run).toEqual(value);
});

test.each([
  ['protect', 'test/, config'],
  ['protect', ['*.js,*.ts']],
  ['protect', 'test/ config/'],
  ['protect', 'test\nconfig'],
  ['copy', 'node_modules, .venv'],
  ['mutable_state', 'a.db, b.db'],
  ['reopen_on', 'title, head'],
  ['guards', [{ only: 'src, lib' }]],
  ['checks', [{ name: 'a', run: 'b', paths: '*.js *.ts' }]],
])('%s: %j is refused, since it would match nothing', (key, value) => {
  expect(errorsOf({ runtime: { [key]: value } })).toMatchObject([
    { message: expect.stringContaining('several items') },
  ]);
});

test('a glob may hold a comma in braces or brackets, and a space', () => {
  expect(errorsOf({ runtime: { protect: ['*.{js,ts}', 'a[,]b', 'My Notes/*.md'] } })).toEqual([]);
});

test('input past a limit gets a short refusal', () => {
  const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;
  expect(() => [...readRecords(`{"id": 1, "a": ${nested(20_000)}}`, ['id'])]).toThrow('too deep');
  for (const depth of [300, 20_000]) expect(() => read(`goal: ${nested(depth)}`)).toThrow('nested more than');
  expect(read(`sample: { records: [${nested(200)}] }`).sample.records).toHaveLength(1);

  const keys = read(Array.from({ length: 30_000 }, (_, index) => `key${index}: 1`).join('\n'));
  expect(errorsOf(keys)).toHaveLength(20);
  expect(errorsOf({ runtime: { land: keys } })[0].message.length).toBeLessThan(5000);
});

test.each(['failure', 'failed ', ' FAIL', 'error'])('the ledger outcome %j is a failure', (outcome) => {
  expect(parseRow(JSON.stringify({ target: 'a', outcome }), { key: ['id'], root: '/' }).outcome).toBe('failed');
});

test.each([
  'ann@example.com\nbob@example.com',
  'Ann,ann@example.com\nBob,\nCy,cy@example.com',
  '12 Main St,Springfield\n7 High St,Leeds',
  'https://example.com/a',
  'Ann,2026-01-02\nBob,2026-01-03',
])('the CSV %j is refused for having no header', (text) => {
  expect(() => readCsv(text, {}, 'a.csv')).toThrow('seems to have no header');
});

test('header names the columns of a CSV, or vouches for its first row', () => {
  expect(readCsv('ann@example.com', { header: ['email'] }, 'a.csv')).toEqual([{ email: 'ann@example.com' }]);
  expect(readCsv('name,2026\nAnn,7', { header: true }, 'a.csv')).toEqual([{ name: 'Ann', 2026: '7' }]);
  expect(readCsv('name,2fa\nAnn,yes', {}, 'a.csv')).toEqual([{ name: 'Ann', '2fa': 'yes' }]);
});
