import { expect, test } from 'vitest';
import { compareLists } from '../../../src/engine/landing/preflight.ts';

const listing = (ids) => ({ targets: new Map(ids.map((id) => [id, { id, record: { file: `of-${id}` } }])) });

test.each([
  ['agree', ['a'], ['a'], {}, {}],
  ['differ', ['a', 'b'], ['a', 'c'], {}, { missing: ['b'], extra: ['c'] }],
  ['differ by an ignored file', ['a', 'b:1:x'], [], { ignored: ['b'] }, { missing: ['a'], untracked: ['b:1:x'] }],
  ['differ by a record that names one', ['a'], [], { ignored: ['of-a'] }, { untracked: ['a'] }],
  ['differ by the name of an untracked file', ['a'], [], { untracked: ['todo/a'] }, { untracked: ['a'] }],
  ['differ by what an untracked file may hold', ['a', 'b'], ['a'], { untracked: ['x'] }, { untracked: ['b'] }],
  ['differ by everything, beside an untracked file', ['a'], [], { untracked: ['xa'] }, { missing: ['a'] }],
])('lists that %s', (_, project, checkout, { untracked = [], ignored = [] }, expected) => {
  const includes = (path) => [...untracked, ...ignored].includes(path);
  const found = compareLists(listing(project), listing(checkout), { root: '/project', untracked, includes });
  expect({ ...found, untracked: found.untracked.map(({ id }) => id) }).toEqual({
    untracked: [],
    missing: [],
    extra: [],
    ...expected,
  });
});
