import { expect, test } from 'vitest';
import { splitPatch } from '../../../src/report/model/changes.ts';
import { groupFailures } from '../../../src/report/model/failures.ts';
import { tailOf, tailsOfBatch } from '../../../src/report/model/log-tails.ts';
import { listOf } from '../../../src/report/views/html/parts.ts';
import { trendOf } from '../../../src/report/views/trend.ts';
import { likeNeeds } from '../../../src/report/views/wording.ts';

const row = ([targets_before, targets_after, findings_before = null, findings_after = null], run) => ({
  run,
  targets_before,
  targets_after,
  findings_before,
  findings_after,
  cost_usd: 0.5,
});

test.each([
  [
    [
      [5, 4],
      [4, 2],
    ],
    'shrinking',
  ],
  [
    [
      [5, 4],
      [9, 8],
    ],
    'growing',
  ],
  [[[5, 5, 50, 20]], 'shrinking'],
  [
    [
      [5, 3],
      [null, null],
      [5, 5],
    ],
    'steady',
  ],
  [[[5, 0]], 'empty'],
  [[[900, 1], ...Array.from({ length: 10 }, (_, at) => [at + 1, at + 2])], 'growing'],
  [[[null, null]], undefined],
])('the backlog after %j', (counts, direction) => {
  expect(trendOf(counts.map(row))?.direction).toBe(direction);
});

test('the cost is that of all runs, those without a list too', () => {
  expect(
    trendOf(
      [
        [5, 3],
        [null, null],
      ].map(row),
    ).text,
  ).toContain('$1.00');
});

test("a log's tail keeps the start of a long line, whole characters, and the error before a counter", () => {
  const counter = Array.from({ length: 5000 }, (_, at) => `\r${at}%`).join('');
  expect(tailOf(`Error: no${counter}\r\n`)).toBe('Error: no … 4999%');
  expect(tailOf(`E:${'😀'.repeat(50_000)}`)).toBe(`E:${'😀'.repeat(148)}…`);
  expect(tailOf('a\n'.repeat(21))).toBe(`…${'\na'.repeat(20)}`);
});

test('a patch comes apart by file, whatever is in the names', () => {
  const part = (name) =>
    `diff --git a/${name} b/${name}\nindex 1..2\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-diff --git a\n+b\n`;
  expect(splitPatch(part('a b/c') + part('é')).map(({ path }) => path)).toEqual(['a b/c', 'é']);
});

test('problems with the same reason share a card', () => {
  const needs = ['x1', 'x2', 'x3'].map((target) => ({
    target,
    kind: 'stuck',
    why: target === 'x3' ? 'Slow' : 'No',
  }));
  expect(likeNeeds(needs).map((group) => group.length)).toEqual([2, 1]);
});

test('failures that differ only in an id are one group, and those that differ in a code are not', () => {
  const symptoms = ['unknown tenant t-47', 'unknown tenant t-1034', 'HTTP 404', 'HTTP 500'];
  const targets = symptoms.map((symptom) => ({ id: symptom, attempts: [{ outcome: 'failed', symptom }] }));
  expect(groupFailures(targets).map(({ symptom }) => symptom)).toEqual(['unknown tenant t-…', 'HTTP 404', 'HTTP 500']);
  expect(likeNeeds(symptoms.map((why) => ({ target: why, kind: 'stuck', why })))).toHaveLength(3);
});

test('the cards that are left off are counted by their targets', () => {
  const list = listOf('needs', [['a'], ['b', 'c'], ['d']], { items: 1, bytes: 100 }, String, 'the list');
  expect(String(list)).toContain('And 3 more');
});

test("a target of a batch gets its own part of the batch's log", () => {
  const tail = tailsOfBatch('worked\n[landing] Dropped a.js. No.\nerror A\n[landing] Dropped b.js. No.\nerror B\n');
  expect(['a.js', 'c.js'].map(tail)).toEqual(['[landing] Dropped a.js. No.\nerror A', 'worked']);
});
