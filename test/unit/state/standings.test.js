import { expect, test } from 'vitest';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { failureGroups, ledgerStatus, Standings } from '../../../src/state/ledger/standings.ts';
import { ANSWERS } from '../../support/project.js';

/** Folds rows about the target `a`. A string is a row with that outcome alone. Three like failures make it stuck. */
function fold(rows, answers = {}) {
  const { spec } = resolveAnswers({ ...ANSWERS, ...answers });
  const standings = new Standings();
  for (const row of rows) standings.add({ target: 'a', ...(typeof row === 'string' ? { outcome: row } : row) });
  return Object.assign(standings, {
    status: (id) => ledgerStatus(id, standings.of(id), spec),
    groups: (id) => failureGroups(id, standings.of(id), spec),
  });
}

const failed = (symptom, fields) => ({ outcome: 'failed', symptom, ...fields });
const times = (count, ...rows) => Array(count).fill(rows).flat();
const unlike = (count) => Array.from({ length: count }, (_, index) => failed(`symptom ${index}`));
const rule = (threshold, ...group_by) => ({ fail_condition_rule: { threshold, group_by } });

test.each([
  ['no rows', [], 'open', 0],
  ['one failure short of the threshold', times(2, failed('x')), 'open', 2],
  ['the threshold', times(3, failed('x')), 'stuck', 3],
  ['like failures with others between them', times(3, failed('x'), failed('y')).slice(0, 5), 'stuck', 5],
  ['unlike failures', unlike(8), 'open', 8],
  ['unlike failures up to three times the threshold', unlike(9), 'stuck', 9],
  ['outcomes that are not failures', times(3, 'waiting', 'infra', 'interrupted', 'unheard of'), 'open', 0],
  ['an outage between failures', [...times(2, failed('x')), 'infra', failed('x')], 'stuck', 3],
  ['a block, then a failure', ['blocked', failed('x')], 'blocked', 1],
  ['a block when stuck', [...times(3, failed('x')), 'blocked'], 'blocked', 3],
  ['resolving', [...times(3, failed('x')), 'blocked', 'resolved'], 'open', 0],
  ['a fix that keeps coming undone', times(3, failed('x'), 'resolved', 'relapsed'), 'stuck', 3],
  ['a reset', [...times(3, 'relapsed'), 'blocked', 'reset'], 'open', 0],
])('after %s', (_, rows, status, failures) => {
  const standings = fold(rows);
  expect([standings.status('a'), standings.of('a').failures.length]).toEqual([status, failures]);
});

test('max_attempts counts failures of every kind', () => {
  const statusAfter = (count) => fold(unlike(count), { runtime: { max_attempts: 2 } }).status('a');
  expect([statusAfter(1), statusAfter(2)]).toEqual(['open', 'stuck']);
});

test("one target's rows leave another alone", () => {
  const standings = fold([...times(3, failed('x')), failed('x', { target: 'b' }), { target: 'b', outcome: 'reset' }]);
  expect(['a', 'b', 'c'].map((id) => standings.status(id))).toEqual(['stuck', 'open', 'open']);
  expect([...standings.entries()].map(([id]) => id)).toEqual(['a', 'b']);
});

test('groups come in the order that they first appeared, and all relapses share a symptom', () => {
  const relapsed = (symptom) => ({ outcome: 'relapsed', symptom });
  const rows = [failed('y'), relapsed('p'), 'failed', relapsed('q')];
  expect(fold(rows, rule(2, 'target', 'symptom')).groups('a')).toEqual([
    { key: { target: 'a', symptom: 'y' }, count: 1, stuck: false },
    { key: { target: 'a', symptom: 'came back' }, count: 2, stuck: true },
    { key: { target: 'a', symptom: null }, count: 1, stuck: false },
  ]);
});

test('group_by may name the identity key or a nested field, and 1 is not "1"', () => {
  const rows = [1, '1', 1].map((sha) => failed('x', { head: { sha } }));
  expect(fold(rows, rule(2, 'line', 'head.sha')).groups('a')).toEqual([
    { key: { target: 'a', line: 'a', 'head.sha': 1 }, count: 2, stuck: true },
    { key: { target: 'a', line: 'a', 'head.sha': '1' }, count: 1, stuck: false },
  ]);
});

const waived = (check) => ({ outcome: 'waived', check });
const unjudged = { outcome: 'waiting', unjudged: true };

test.each([
  ['resolved', ['resolved', 'infra'], { target: 'a', outcome: 'resolved' }],
  ['resolved', ['resolved', 'relapsed'], undefined],
  ['notified', ['blocked', 'notified', 'failed'], expect.objectContaining({ outcome: 'notified' })],
  ['notified', ['blocked', 'notified', 'reset'], undefined],
  ['waived', [waived('lint'), 'failed', waived('tests'), 'reset'], ['lint', 'tests']],
  ['waived', [waived('lint'), 'resolved'], undefined],
  ['unjudged', [unjudged, 'infra'], { target: 'a', ...unjudged }],
  ['unjudged', [unjudged, { outcome: 'infra', attempt: 'run/1' }], undefined],
  ['unjudged', [unjudged, 'failed'], undefined],
  ['judgedAttempt', [failed('x', { attempt: 'run/1' }), failed('x', { attempt: 'run/2' }), 'reset'], 'run/2'],
  ['seen', [failed('x', { seen: { sha: 'old' } }), failed('x', { seen: { sha: 'new' } }), 'notified'], { sha: 'new' }],
])('%s after %j is %j', (field, rows, expected) => {
  expect(fold(rows).of('a')[field]).toEqual(expected);
});
