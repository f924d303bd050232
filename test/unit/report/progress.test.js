import { expect, test } from 'vitest';
import { applyDecisions } from '../../../src/report/model/decisions.ts';
import { panelLines } from '../../../src/report/panel.ts';
import { countsOf, creditLanded, queueOf, timeSplitOf } from '../../../src/state/journal/progress.ts';
import { RunState } from '../../../src/state/journal/state.ts';

function stateOf(events, answers) {
  const state = new RunState();
  const opening = [
    { type: 'run_started', loop: 'lint', max_rounds: 5, answers },
    { type: 'listed', ids: ['a', 'b', 'c'] },
    { type: 'round_started', round: 1, targets: 3 },
  ];
  for (const event of [...opening, ...events]) state.apply({ at: 0, ...event });
  return state;
}

const started = (attempt, id, at = 0) => ({ type: 'attempt_started', attempt, id, number: 1, at });
const queued = (id, at) => ({ type: 'queued', ids: [id], at });
const landed = (id) => [{ type: 'landing', targets: [{ id, effect: 'removed', commit: id }] }, { type: 'landed' }];

test.each([
  ['on a branch', undefined, { fixed: 1, open: 2 }],
  ['in a pull request', { runtime: { land: { to: 'pull_requests' } } }, { fixed: 0, open: 3 }],
])('a commit %s counts the same while the run goes on and once it has ended', (_, answers, counts) => {
  const state = stateOf(landed('a'), answers);
  expect(countsOf(state)).toMatchObject(counts);
  creditLanded(state);
  expect(countsOf(state)).toMatchObject(counts);
  expect(state.counts.resolved).toBe(counts.fixed);
});

test("a queued change's wait is not its worker's time, and a second try is", () => {
  const state = stateOf([
    { type: 'timed', task: 'discovery', ms: 2000 },
    started(1, 'a'),
    started(2, 'b'),
    queued('a', 10_000),
    queued('b', 20_000),
    { type: 'timed', task: 'tests', ms: 9000, at: 30_000 },
  ]);
  const lines = (now) => panelLines({ state, output: new Map(), now, columns: 80, rows: 24 }, (_, text) => text);
  expect(lines(40_000).slice(2, 4)).toEqual(['3 open  2 changes queued', 'workers 30s  tests 9s  discovery 2s']);
  state.apply({ type: 'retried', id: 'a', at: 50_000 });
  expect(lines(55_000).slice(2, 4)).toEqual(['3 open  1 change queued', 'workers 35s  tests 9s  discovery 2s']);
});

test('a crash keeps the queue, and the time until the next start is no work', () => {
  const resumed = { type: 'run_resumed', at: 900_000 };
  const state = stateOf([started(1, 'a'), started(2, 'b'), queued('a', 1000), resumed]);
  expect(queueOf(state).map(({ ids }) => ids)).toEqual([['a']]);
  expect(timeSplitOf(state, 950_000).workers_ms).toBe(2000);
});

const UNDO = { target: 'a', outcome: 'blocked' };
const reset = (target) => ({ target, outcome: 'reset', ends_waivers: true });

test.each([
  ['undo', [UNDO], 'blocked stuck waiting', ['a']],
  ['undo, then reset', [UNDO, reset('a')], 'open stuck waiting', ['a']],
  ['an undo that failed', [UNDO, { target: 'a', outcome: 'reset' }], 'resolved stuck waiting', []],
  ['an undo before the run', [{ ...UNDO, ts: new Date(0).toISOString() }], 'resolved stuck waiting', []],
  ['reset', [reset('a'), reset('b')], 'resolved open waiting', []],
  ['approve', [{ target: 'c', outcome: 'approved' }], 'resolved stuck open', []],
])('the targets after %s', (_, rows, statuses, putBack) => {
  const state = stateOf([
    { type: 'status', id: 'a', status: 'resolved', by_loop: true },
    { type: 'status', id: 'b', status: 'stuck' },
    { type: 'status', id: 'c', status: 'waiting', held: 'c.patch' },
  ]);
  const ledger = rows.map((row) => ({ by: 'kim', ts: new Date(1).toISOString(), ...row }));
  expect(applyDecisions(state, ledger)).toEqual(putBack);
  expect([...state.targets.values()].map(({ status }) => status).join(' ')).toBe(statuses);
});
