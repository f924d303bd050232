import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { compare } from '../../../src/measure/compare.ts';
import { metrics } from '../../../src/measure/formats/metrics.ts';
import { listingOf, noiseOf } from '../../../src/measure/numbers/numbers.ts';
import { Sampler } from '../../../src/measure/numbers/sampler.ts';
import { holm, mannWhitney, shiftInterval } from '../../../src/measure/numbers/statistics.ts';
import { readReport } from '../../../src/measure/read-report.ts';
import { improveSchema } from '../../../src/spec/improve.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { SharedLock } from '../../../src/sys/shared-lock.ts';
import { ANSWERS } from '../../support/project.js';

const read = async (text) => {
  const { numbers } = await readReport(metrics, Buffer.from(text), { root: '/project' });
  return Object.fromEntries(numbers.map(({ name, value }) => [name, value]));
};

describe('the format metrics', () => {
  test.each([
    ['lines', '\uFEFFbytes   1300\r\n\r\nparse time: -1.5e-3\r\n', { bytes: 1300, 'parse time': -0.0015 }],
    ['JSON objects', '{"name": "a", "value": 1}\n{"name": "b", "value": 2, "unit": "ms"}', { a: 1, b: 2 }],
    ['a JSON array', '[{"name": "a", "value": 1}]', { a: 1 }],
    ['hyperfine', '{"results": [{"command": "sort x", "median": 0.2, "user": 0.1, "system": 0}]}', { 'sort x': 0.2 }],
    [
      'Go, with -count and -benchmem',
      'goos: linux\npkg: x\nBenchmarkSort/n=9-8 \t 100\t 30 ns/op\t 5 MB/s\t 16 B/op\nBenchmarkSort/n=9-8 \t 100\t 10 ns/op\t 16 B/op\nPASS\nok  \tx\t1s',
      { 'BenchmarkSort/n=9': 20, 'BenchmarkSort/n=9 B/op': 16 },
    ],
    [
      'Go, in two packages',
      'pkg: a\nBenchmarkX 1 2 ns/op\npkg: b\nBenchmarkX 1 3 ns/op',
      { 'a.BenchmarkX': 2, 'b.BenchmarkX': 3 },
    ],
  ])('reads %s', async (_, text, numbers) => expect(await read(text)).toEqual(numbers));

  test.each([
    '',
    '[]',
    '1300',
    'bytes ',
    'bytes 1,300',
    'bytes 12 kB',
    'a 1e999',
    'built\nbytes 1',
    '{"name": "a", "value": null}',
  ])('refuses %j', (text) => expect(read(text)).rejects.toThrow(/lines of "name value"/));
});

const range = (from, length = 10) => Array.from({ length }, (_, at) => from + at / 10);

test('the statistics give what their formulas do by hand', () => {
  // U = 0 of 100, so z = 49.5 / sqrt(175).
  expect(mannWhitney(range(1), range(3))).toBeCloseTo(0.00018, 4);
  // U = 2 of 25, with ties of 3, 4 and 3, so z = 10 / sqrt(20.42).
  expect(mannWhitney([1, 1, 1, 2, 2], [2, 2, 3, 3, 3])).toBeCloseTo(0.027, 3);
  expect(mannWhitney([1, 2, 3, 4, 5], [1, 2, 3, 4, 5])).toBe(1);
  // With ten a side, the tables leave 23 differences outside at each end.
  const tens = Array.from({ length: 10 }, (_, at) => at);
  expect(
    shiftInterval(
      tens.map((each) => -each),
      tens.map((each) => each * 10),
    ),
  ).toEqual([23, 76]);
  expect(holm([{ p: 0.04 }, { p: 0.01 }, { p: 0.03 }])).toEqual([{ p: 0.01 }]);
});

const improveOf = (given) => improveSchema.parse({ direction: 'lower', ...given });
const measured = (numbers, given) =>
  listingOf({ numbers: new Map(Object.entries(numbers)), improve: improveOf(given) });

test.each([
  ['an exact gain, however small', [1000, 1000], [999, 999], {}, ['better']],
  ['an exact loss', [1000, 1000], [1001, 1001], {}, ['worse']],
  ['the other direction', [1000, 1000], [1001, 1001], { direction: { a: 'higher' } }, ['better']],
  ['a goal that is met', [1000, 1000], [900, 900], { goal: 900 }, ['gone']],
  ['a noisy gain', range(100), range(90), {}, ['better']],
  ['a sure gain that is too small', range(100), range(99), {}, []],
  ['the same, with a min_gain in units', range(100), range(99), { min_gain: 0.5 }, ['better']],
  ['a large gain that chance explains', [1, 2, 3, 4, 5], [0, 1, 2, 3, 4], {}, []],
])('compare: %s', (_, before, after, given, kinds) => {
  const { gains, losses } = compare(measured({ a: before }, given), measured({ a: after }, given));
  expect([...gains, ...losses].map(({ kind }) => kind)).toEqual(kinds);
});

test('a loss that is significant alone is not among twenty numbers', () => {
  const others = Object.fromEntries(Array.from({ length: 19 }, (_, at) => [at, range(1)]));
  const lossesAmong = (more) =>
    compare(measured({ a: range(1), ...more }), measured({ a: range(1.45), ...more })).losses;
  expect([lossesAmong({}), lossesAmong(others)]).toEqual([[{ kind: 'worse', id: 'a' }], []]);
});

describe('the sampler', () => {
  /** `measure` gets the tree, the checkout and how often that tree has been run. */
  async function sample(measure) {
    const runs = [];
    const side = (tree) => ({
      tree,
      async run(checkout) {
        runs.push(tree);
        return new Map([['a', [measure(tree, checkout, runs.filter((each) => each === tree).length)]]]);
      },
    });
    const sampler = new Sampler(improveOf(), { run: 'measure' });
    const { gains } = await sampler.inTurns(side('A'), side('B'), (first) => first.gains.length > 0);
    return { lands: gains.length > 0, runs: runs.join('') };
  }

  test('takes a noisy gain twice, in turns', async () => {
    const runs = 'A'.repeat(10) + 'ABBA'.repeat(10);
    expect(await sample((tree, _, run) => (tree === 'A' ? 100 : 90) + run / 100)).toEqual({ lands: true, runs });
  });

  test('takes more runs of a noisier number', async () => {
    const { runs } = await sample((_, __, run) => 100 + 20 * (run % 5));
    expect(runs).toBe('A'.repeat(10) + 'ABBA'.repeat(15));
  });

  test('lengthens the next sample, and never the one under way, when the noise has grown', async () => {
    const noise = (tree, run) => (tree === 'A' && run <= 10 ? run / 100 : 8 * (run % 5));
    const runs = 'A'.repeat(10) + 'ABBA'.repeat(5) + 'ABBA'.repeat(15);
    const result = await sample((tree, _, run) => (tree === 'A' ? 100 : 50) + noise(tree, run));
    expect(result).toEqual({ lands: true, runs });
  });

  test('spends few runs on an exact number', async () => {
    expect(await sample((tree) => (tree === 'A' ? 100 : 99))).toEqual({ lands: true, runs: 'AAAAAABBB' });
    expect(await sample(() => 100)).toEqual({ lands: false, runs: 'AAAAAAB' });
  });

  test.each([
    ['a gain that does not come again', (tree, _, run) => (tree === 'B' && run <= 10 ? 90 : 100) + (run % 7) / 10],
    ['a checkout that is faster', (_, checkout, run) => (checkout === 1 ? 90 : 100) + (run % 7) / 10],
    ['one lucky tick of a coarse clock', (tree, _, run) => (tree === 'B' && run === 1 ? 19 : 20)],
  ])('is not fooled by %s', async (_, measure) => expect((await sample(measure)).lands).toBe(false));
});

test('noise is too great only if it hides min_gain', () => {
  const values = [90, 95, 98, 100, 100, 101, 102, 105, 110, 300];
  expect(noiseOf(measured({ a: values }), 'a')).toEqual({
    text: expect.stringMatching(/^a is 100.5, give or take 5.2%.* too noisy for its min_gain of 2%/),
    cure: expect.stringContaining('samples to 14'),
  });
  expect(noiseOf(measured({ a: values }, { min_gain: '10%' }), 'a').cure).toBeUndefined();
});

test.each([
  [{ runtime: {} }, 'runtime.improve', /is missing/],
  [{ target_discovery_command: 'ls' }, 'runtime.improve', /needs numbers/],
  [{ target_identity_key: 'file' }, 'target_identity_key', /must be "name"/],
  [{ more: { isolation: 'none' } }, 'runtime.improve', /isolation: worktree/],
  [{ more: { done_when: 'verified', verify: 'true' } }, 'runtime.improve', /done_when/],
  [{ improve: { direction: 'down' } }, 'runtime.improve.direction', /lower, higher/],
  [{ improve: { direction: { a: 'down' } } }, 'runtime.improve.direction', /lower, higher/],
  [{ improve: {} }, 'runtime.improve.direction', /lower, higher|missing/],
  [{ improve: { direction: 'lower', min_gain: '2' } }, 'runtime.improve.min_gain', /such as 2%/],
  [{ improve: { direction: 'lower', samples: 2 } }, 'runtime.improve.samples', /at least 5/],
])('validation refuses %j', ({ improve = { direction: 'lower' }, more, ...fields }, field, message) => {
  const { errors } = resolveAnswers({
    ...ANSWERS,
    target_discovery_command: { run: './measure.sh', format: 'metrics' },
    target_identity_key: 'name',
    runtime: { improve, ...more },
    ...fields,
  });
  expect(errors).toEqual([{ field, message: expect.stringMatching(message) }]);
});

test('an exclusive task waits for the others, holds new ones back, and may start its own', async () => {
  const lock = new SharedLock();
  const log = [];
  const task = (name) => async () => {
    log.push(`${name} starts`);
    await nextTurn();
    log.push(`${name} ends`);
  };
  const first = lock.shared(task('first'));
  const alone = lock.exclusive(() => lock.shared(task('alone')));
  await first;
  await Promise.all([lock.shared(task('last')), alone]);
  expect(log).toEqual(['first', 'alone', 'last'].flatMap((name) => [`${name} starts`, `${name} ends`]));
});
