import { expect, test } from 'vitest';
import { splitPatch } from '../../../src/report/model/changes.ts';
import { tailOf } from '../../../src/report/model/log-tails.ts';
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
