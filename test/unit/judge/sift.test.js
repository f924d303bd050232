import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sift } from '../../../src/judge/queue/sift.ts';

const upTo = (amount) => Array.from({ length: amount }, (_, n) => n);

/** Also counts the different lists that were judged, since a gate is not run twice on the same files. */
async function sifted(items, judge) {
  const judged = new Set();
  const refused = await sift(items, async (some) => judged.add(some.join()) && judge(some));
  return { refused: [...refused.keys()].sort((a, b) => a - b), runs: judged.size };
}

test('exactly the bad items are refused, in at most 2 log N runs for each', async () => {
  const cases = fc
    .integer({ min: 1, max: 200 })
    .chain((size) => fc.tuple(fc.constant(size), fc.subarray(upTo(size), { maxLength: Math.min(size, 4) })));
  const property = fc.asyncProperty(cases, async ([size, bad]) => {
    const { refused, runs } = await sifted(upTo(size), (some) =>
      some.some((item) => bad.includes(item)) ? 'fails' : undefined,
    );
    expect(refused).toEqual(bad);
    expect(runs).toBeLessThanOrEqual(1 + bad.length * 2 * Math.ceil(Math.log2(size)));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('one bad item takes log N runs, beside one with it and one without', async () => {
  for (const bad of upTo(16)) {
    const { runs } = await sifted(upTo(16), (some) => (some.includes(bad) ? 'fails' : undefined));
    expect(runs).toBeLessThanOrEqual(4 + 2);
  }
});

test('of two that only fail together, the later is refused', async () => {
  expect(
    (await sifted(upTo(8), (some) => (some.includes(1) && some.includes(6) ? 'fails' : undefined))).refused,
  ).toEqual([6]);
});

test('a judge that names the items at fault saves the halving', async () => {
  const judge = (some) =>
    some.some((item) => item % 10 === 0)
      ? new Map(some.filter((item) => item % 10 === 0).map((item) => [item, 'bad']))
      : undefined;
  expect(await sifted(upTo(30), judge)).toEqual({ refused: [0, 10, 20], runs: 2 });
});

test('an item that is named for what another did is kept', async () => {
  const judge = (some) => (some.includes(3) ? new Map([[1, 'spoilt']]) : undefined);
  expect((await sifted(upTo(4), judge)).refused).toEqual([3]);
});
