import { expect, test } from 'vitest';
import { DependencyGraph } from '../../../src/engine/verdicts/dependencies.ts';

const graphOf = (needs) =>
  new DependencyGraph(new Map(Object.entries(needs).map(([id, on]) => [id, { id, record: { on } }])), 'on', '/root');

test('each layer depends only on earlier ones, whether an id is a number, a path or unknown', () => {
  const needs = { a: [1, '/root/b'], b: 1, 1: ['gone', null], c: undefined };
  expect(graphOf(needs).inOrder(['a', 'b', '1', 'c'])).toEqual([['1', 'c'], ['b'], ['a']]);
});

test.each([
  ['resolved', undefined],
  ['open', 'waiting'],
  ['waiting', 'waiting'],
  [undefined, 'waiting'],
  ['stuck', 'blocked'],
  ['blocked', 'blocked'],
])('behind a target that is %s: %s', (status, expected) => {
  expect(graphOf({ a: 'b', b: [] }).obstacleOf('a', () => status)?.status).toBe(expected);
});

test('a cycle is named for those in it and behind it, however long the chain', () => {
  const chain = Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`t${at}`, `t${at + 1}`]));
  const graph = graphOf({ ...chain, t50000: 'x', x: 'y', y: 'x', self: 'self' });
  expect(['t0', 'y', 'self'].map((id) => graph.obstacleOf(id, () => 'open').why.reason.split(': ')[1])).toEqual([
    'x → y → x',
    'x → y → x',
    'self → self',
  ]);
});
