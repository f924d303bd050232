import { expect, test } from 'vitest';
import { batchesOf } from '../../../src/engine/rounds/batches.ts';

/** A target is written as its rule, its folder and a number, as in `xA1`. */
const target = (id) => ({ id, findings: [{ rule: id[0], file: `${id[1]}/${id}` }] });
const shared = (ids, rungs, rungOf = () => 0, apart = () => '') =>
  batchesOf(ids.split(' ').map(target), rungs, rungOf, apart).map((batch) => batch.ids.join(' '));

test.each([
  ['yA1 xA2', undefined, ['yA1', 'xA2']],
  ['yA1 xA2 yB3', 'all', ['yA1 xA2 yB3']],
  ['xA1 yA2 xB3 yB4', 2, ['xA1 xB3', 'yA2 yB4']],
  ['xA1 xB2 xA3 xB4', 2, ['xA1 xA3', 'xB2 xB4']],
  ['xA1 yA2 xA3 yA4', 3, ['xA1 xA3', 'yA2 yA4']],
  ['xA1 xA2 xA3 yA4', 2, ['xA1 xA2', 'xA3 yA4']],
])('%s in batches of %s', (ids, batch, expected) => {
  expect(shared(ids, [{ batch }])).toEqual(expected);
});

test('a batch spans neither rungs nor targets that must be kept apart', () => {
  const rungs = [{ batch: 'all' }, { batch: 'all' }];
  expect(
    shared(
      'xA1 xA2 xA3 xA4',
      rungs,
      (id) => Number(id === 'xA1'),
      (id) => String(id === 'xA3'),
    ),
  ).toEqual(['xA2 xA4', 'xA3', 'xA1']);
});
