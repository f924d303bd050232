import { expect, test } from 'vitest';
import { objectionTo } from '../../../src/judge/gates/discovery.ts';
import { compare } from '../../../src/measure/compare.ts';

/** `a:x` is a finding of the rule x in the file a. `!` makes it fatal, `~` silenced by a comment and `^` by a baseline. */
function listing(text, { isCutShort = false, passed = [], isTests = false } = {}) {
  const targets = new Map();
  const silenced = [];
  for (const [, mark, file, rule] of text.matchAll(/([!~^]?)(\w+):(\w+)/g)) {
    const finding = { file, rule, message: '', fatal: mark === '!', ...(isTests && { test: rule }) };
    if (mark === '~' || mark === '^') silenced.push({ ...finding, byBaseline: mark === '^' });
    else targets.set(file, { id: file, findings: [...(targets.get(file)?.findings ?? []), finding] });
  }
  return { targets, coverage: { silenced, passed, isCutShort } };
}

/** The symptom for a change to the target `a`. */
function verdict(before, after, waived = []) {
  const target = before.targets.get('a');
  const parts = [{ files: [{ path: 'a' }], targets: [target] }];
  const stack = { parts, layers: [{ parts, submission: { targets: [target], waived } }] };
  const objection = objectionTo(stack, before, { listing: after, ...compare(before, after) }, (path) => path);
  return (objection instanceof Map ? objection.get(parts[0]) : objection)?.symptom ?? 'lands';
}

test.each([
  ['a:x', '', 'lands'],
  ['a:x a:x', 'a:x', 'lands'],
  ['a:x a:x', 'a:y', 'lands'],
  ['a:x b:x', '', 'lands'],
  ['a:x', 'a:y', 'still present'],
  ['a:x b:x', 'a:x', 'still present'],
  ['a:x', 'a:x a:y', 'more findings'],
  ['a:x', 'b:x', 'adds findings elsewhere'],
  ['a:x b:x b:x', 'b:y', 'adds findings elsewhere'],
  ['a:x a:x', '!a:syntax', 'adds a fatal finding'],
  ['a:x b:x b:x', '!b:syntax', 'adds a fatal finding'],
  ['!a:syntax', 'a:x a:x ~a:y', 'lands'],
  ['!a:syntax', 'b:x', 'adds findings elsewhere'],
  ['!a:syntax', '!b:syntax', 'adds a fatal finding'],
  ['a:x', '~a:x', 'hides a finding'],
  ['a:x a:x', '~a:x', 'hides a finding'],
  ['a:x ~a:x', '~a:x', 'lands'],
  ['a:x a:x', '^a:x', 'lands'],
  ['a:x a:x', '^a:x ^a:x', 'hides a finding'],
])('from "%s" to "%s": %s', (before, after, expected) => {
  expect(verdict(listing(before), listing(after))).toBe(expected);
});

test('a fatal finding that stopped the tool may have hidden findings in any file', () => {
  expect(verdict(listing('!a:syntax', { isCutShort: true }), listing('a:x b:x'))).toBe('lands');
});

test('a waiver skips only the rule about other targets', () => {
  expect(['b:x', '!b:x', 'a:x'].map((after) => verdict(listing('a:x'), listing(after), ['ratchet']))).toEqual([
    'lands',
    'adds a fatal finding',
    'still present',
  ]);
});

test.each([
  ['passes', '', [{ file: 'a', test: 'adds' }], 'lands'],
  ['passes, with no file named', '', [{ test: 'adds' }], 'lands'],
  ['is skipped', '~a:adds', [], 'hides a finding'],
  ['is deleted', '', [{ file: 'a', test: 'other' }], 'hides a finding'],
])('a failing test that %s', (_, after, passed, expected) => {
  expect(verdict(listing('a:adds', { isTests: true }), listing(after, { isTests: true, passed }))).toBe(expected);
});
