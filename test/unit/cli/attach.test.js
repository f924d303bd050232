import stringWidth from 'string-width';
import { expect, test, vi } from 'vitest';
import { Panel } from '../../../src/cli/attach/panel.ts';
import { panelLines } from '../../../src/report/panel.ts';
import { roundTimeLeft } from '../../../src/report/progress.ts';
import { RunState } from '../../../src/state/journal/state.ts';

const plain = (_, text) => text;

function stateOf(ids, ...events) {
  const state = new RunState();
  const opening = [
    { type: 'run_started', loop: 'lint', max_rounds: 5, answers: { runtime: { workers: [{}, {}] } } },
    { type: 'listed', ids },
    { type: 'round_started', round: 1, targets: ids.length },
  ];
  for (const event of [...opening, ...events]) state.apply({ at: 0, ...event });
  return state;
}

const started = (attempt, id, at = 0) => ({ type: 'attempt_started', attempt, id, number: 1, at });
const finished = (attempt, id, at) => ({ type: 'attempt_finished', attempt, id, outcome: 'finished', at });
const held = (id, patch) => ({ type: 'status', id, status: 'waiting', held: patch });

function panelOf(state, actions = {}) {
  const run = { state, answers: new Map(), isLive: true };
  const panel = new Panel(run, { log: () => '', visit() {}, ...actions }, plain);
  const update = () => panel.update(run, { log: () => '', visit() {}, ...actions });
  update();
  return {
    press: (...keys) => keys.map((key) => panel.press(key, '')),
    lines: (columns = 80, rows = 12) => panel.lines(columns, rows),
    text: () => panel.lines(80, 12).join('\n'),
    apply(event) {
      state.apply({ at: 0, ...event });
      update();
    },
  };
}

test("a run's own panel counts a fix as it lands, and shows each attempt's rung and step", () => {
  const targets = [
    { id: 'a', effect: 'removed', commit: '1' },
    { id: 'b', effect: 'progressed', commit: '2' },
  ];
  const state = stateOf(
    ['a', 'b', 'c'],
    { type: 'landing', targets },
    { type: 'landed' },
    { ...started(1, 'c'), rung: 1 },
  );
  state.note({ type: 'reached', attempt: 1, step: 'test' });
  const lines = () => panelLines({ state, output: new Map(), now: 3000, columns: 80, rows: 24 }, plain).slice(2);
  expect(lines()).toEqual(['1 fixed  2 open  2 commits', '     3s  c  rung 2, test  ']);
  state.apply({ at: 0, type: 'status', id: 'a', status: 'resolved', by_loop: true });
  expect(lines()[0]).toBe('1 fixed  2 open  2 commits');
});

test('the cost and the findings left are those of this moment', () => {
  const panel = panelOf(stateOf(['a'], { type: 'spent', attempt: 1, cost_usd: 0.25 }));
  panel.apply({ type: 'spent', attempt: 2, cost_usd: 1 });
  panel.apply({ type: 'counted', targets: [['a', 2]], by_rule: [{ rule: 'no-var', count: 2 }] });
  expect(panel.text()).toMatch(/\$1\.25.*2 findings: 2 no-var.*> open +a +2 findings/s);
});

test.each([
  ['nothing has finished', [started(1, 'a')], undefined],
  ['one at a time', [started(1, 'a'), finished(1, 'a', 10_000), started(2, 'b', 10_000)], 36_000],
  [
    'two at a time',
    [started(1, 'a'), finished(1, 'a', 10_000), started(2, 'b', 10_000), started(3, 'c', 10_000)],
    16_000,
  ],
  ['paused', [started(1, 'a'), finished(1, 'a', 10_000), { type: 'control', activity: 'paused' }], undefined],
])('the time left: %s', (_, events, expected) => {
  expect(roundTimeLeft(stateOf([...'abcde'], ...events), 14_000)).toBe(expected);
});

test('a held change and a refused one are called that, in the list and in the counts', () => {
  const refused = { ...finished(1, 'b', 0), outcome: 'failed', patch: 'p' };
  expect(panelOf(stateOf(['a', 'b'], held('a', 'p'), started(1, 'b'), refused)).text()).toMatch(
    /1 open {2}1 held\n.*held +a.*refused +b/s,
  );
});

test('of 100,000 targets, those that need a person come first, and the cursor stays with its target', () => {
  const ids = Array.from({ length: 100_000 }, (_, at) => `t${at}`);
  const panel = panelOf(stateOf(ids, held('t500', 'p')));
  expect(panel.text()).toMatch(/> held +t500/);
  panel.press('G', 'up');
  panel.apply({ type: 'status', id: 't99999', status: 'stuck' });
  expect(panel.text()).toMatch(/target 100,000 of 100,000.*> open +t99998/s);
});

test.each([
  [80, 24],
  [30, 10],
  [5, 2],
])('it fills a terminal of %i by %i, whatever the ids hold', (columns, rows) => {
  const lines = panelOf(stateOf(['漢字'.repeat(60), 'a\nb\u001B[2J\u0007'])).lines(columns, rows);
  expect(lines).toHaveLength(rows);
  expect(lines.filter((line) => stringWidth(line) >= columns || /\p{Cc}/u.test(line))).toEqual([]);
});

test('a yes is for the diff on the screen, all of which can be seen, and keys typed ahead give none', async () => {
  const approve = vi.fn(() => 'Approved.');
  const changes = [{ state: 'held', title: '', patch: `+${'x'.repeat(100)}end` }];
  const panel = panelOf(stateOf(['a'], held('a', 'first')), {
    approve,
    diff: async () => ({ changes, shown: 'first' }),
  });
  panel.press('a', 'a');
  await vi.waitFor(() => expect(panel.text()).toMatch(/xend.*a approve/s));
  expect(approve).not.toHaveBeenCalled();
  panel.apply(held('a', 'second'));
  panel.press('a');
  expect(approve.mock.calls).toEqual([['a', 'first']]);
});
