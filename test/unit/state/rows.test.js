import { expect, test } from 'vitest';
import { parseRow, readRows } from '../../../src/state/ledger/rows.ts';

const IDENTITY = { key: ['id'], root: '/project' };

test.each([
  ['{"target":"a"}', { target: 'a', outcome: 'failed' }],
  ['{"target":7,"outcome":"Blocked","mine":[1]}', { target: '7', outcome: 'blocked', mine: [1] }],
  ['{"target":9007199254740993,"outcome":null}', { target: '9007199254740993', outcome: 'failed' }],
  ['{"id":"/project/a.js"}', { id: '/project/a.js', target: 'a.js', outcome: 'failed' }],
])('%s is a row', (line, row) => {
  expect(parseRow(line, IDENTITY)).toEqual(row);
});

test.each(['{"target":"a"', '[]', 'null', '{}', '{"target":""}', '{"target":"a","outcome":false}'])(
  '%s is not a row',
  (line) => expect(parseRow(line, IDENTITY)).toBeUndefined(),
);

test('an unreadable line is named by its number, and costs no other row', () => {
  const targets = [];
  const text = '\uFEFF{"target":"a"}\r\n\r\n{"tar\n\uFEFF{"target":"b"}\n{"target":';
  expect(readRows(text, IDENTITY, ({ target }) => targets.push(target))).toEqual([3, 5]);
  expect(targets).toEqual(['a', 'b']);
});
