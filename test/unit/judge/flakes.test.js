import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { attribute, flakyAmong, unsteadyAmong } from '../../../src/judge/tests/attribute.ts';
import { TestMemory } from '../../../src/judge/tests/memory.ts';
import { Activity } from '../../../src/workspace/activity.ts';

afterEach(() => vi.useRealTimers());

/** A side whose runs pass (`.`) or fail (`F`) in this order, and then as the last did. `alone` is for runs of the one test. */
function side(pattern, alone) {
  let runs = 0;
  return async (only) => {
    const mark = (only && alone) || (pattern[runs++] ?? pattern.at(-1));
    return new Map([['t', [{ name: 't', status: mark === 'F' ? 'failed' : 'passed' }]]]);
  };
}

const verdictIn = (result) => Object.keys(result).find((key) => result[key].length > 0);

test.each([
  ['always fails with the change', side('.'), side('F'), 'broken'],
  ['fails only once', side('.'), side('.'), 'unexplained'],
  ['is unsteady only with the change', side('.'), side('.....F.'), 'broken'],
  ['is unsteady on both sides', side('...F.'), side('..F.'), 'flaky'],
  ['fails twice with it, and now and then without', side('..F.F.'), side('F'), 'flaky'],
  ['has begun to fail on the base too', side('F'), side('F'), 'failing'],
  ['fails with the change only beside the others', side('.'), side('F', '.'), 'broken'],
  ['fails with the change, and on the base only when it is run alone', side('.', 'F'), side('F'), 'broken'],
])('a test that %s', async (_, base, change, expected) => {
  const test = { name: 't' };
  expect(
    verdictIn(await attribute([{ test, old: test, how: 'fails', passes: 1, failures: 0 }], { base, change })),
  ).toBe(expected);
});

test.each([
  ['never passes with the change', side('F'), 'broken'],
  ['passes with it too', side('FF.'), 'flaky'],
])('a flaky command that names no tests, and %s', async (_, change, expected) => {
  const test = { name: 't', isWhole: true };
  const regression = { test, old: test, how: 'fails', passes: 1, failures: 0 };
  expect(verdictIn(await attribute([regression], { base: side('F.F.'), change }))).toBe(expected);
});

test.each([
  ['always fails without it, and passes again with it', side('F'), side('.'), undefined],
  ['passes its third run without it', side('F.'), side('.'), 'flaky'],
  ['passes only now and then without it', side('F.FFF.F'), side('.'), 'flaky'],
  ['passes only now and then with it', side('F'), side('F.F'), 'unsteady'],
  ['does not pass again with it', side('F'), side('F'), 'unsteady'],
  ['failed without it only beside the others', side('F', '.'), side('.'), undefined],
])('credit for a test that %s', async (_, base, change, expected) => {
  const test = { name: 't' };
  const doubts = { flaky: await flakyAmong([test], base, 1), unsteady: await unsteadyAmong([test], change) };
  expect(verdictIn(doubts)).toBe(expected);
});

test('a flaky test is remembered until its file changes, or for a week', () => {
  const root = mkdtempSync(join(process.env.TEST_SCRATCH, 'flakes'));
  const warn = vi.fn();
  const open = () => new TestMemory(root, warn, root);
  const [a, b] = ['a', 'b'].map((file) => ({ file, name: 'waits' }));
  open().noteFlaky([a, b]);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('flaky: a > waits'));
  writeFileSync(join(root, 'a'), 'mended');
  expect([open().isFlaky(a), open().isFlaky(b)]).toEqual([false, true]);
  vi.setSystemTime(Date.now() + 8 * 24 * 3600_000);
  expect(open().isFlaky(b)).toBe(false);
});

test('a confirmation waits for the workers that are running, but not for one that waits for the gates', async () => {
  const activity = new Activity();
  const { signal } = new AbortController();
  const order = [];
  const note = (what) => async () => {
    await nextTurn();
    order.push(what);
  };
  const running = activity.work(signal, async () => note('running')().then(note('still running')));
  const asking = activity.work(signal, (rest) => rest(() => activity.inQuiet(signal, note('confirmed'))));
  await nextTurn();
  await Promise.all([running, asking, activity.work(signal, note('next'))]);
  expect(order).toEqual(['running', 'still running', 'confirmed', 'next']);
});
