import { expect, test } from 'vitest';
import { estimate } from '../../../src/engine/pilot/estimate.ts';

test('a batch of all is paid once, and the rung above it for the share that reaches it', () => {
  const samples = [
    { rung: 0, targets: 4, ms: 5000, costUsd: 0 },
    { rung: 1, targets: 1, ms: 60_000, costUsd: 0.5 },
  ];
  const measured = { samples, tried: 4, fixed: 3, total: 40, overheadMs: 2000 };
  expect(estimate(measured, { rungs: [{ batch: 'all' }, {}], parallel: 2 })).toEqual({
    attempts: 2,
    targets: 40,
    yield: 0.75,
    fixed: 30,
    duration_ms: 2000 + 5000 + 5 * 60_000,
    cost_usd: 5,
  });
  expect(estimate({ ...measured, samples: [] }, { rungs: [{}], parallel: 1 })).toBeUndefined();
});

test.each([
  ['workers', 10_000, 2000, 80 * 10_000 + 2000],
  ['gates', 1000, 60_000, 1000 + 10 * 60_000],
])('the %s set the pace if they are the slower', (_, ms, queuedMs, expected) => {
  const measured = {
    samples: [{ rung: 0, targets: 1, ms, queuedMs, costUsd: 0 }],
    tried: 1,
    fixed: 1,
    total: 80,
    overheadMs: 0,
  };
  expect(estimate(measured, { rungs: [{}], parallel: 1 }).duration_ms).toBe(expected);
});
