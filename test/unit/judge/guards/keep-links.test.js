import { expect, test } from 'vitest';
import { keepLinks } from '../../../../src/judge/guards/keep-links.ts';
import { faults } from '../../../support/guards.js';

test.each([
  ['a.md', 'See [it](old.md).', 'See it.', true],
  ['a.md', 'See [it](old.md).', 'See `[it](old.md)`.', true],
  ['a.md', 'See [it](old.md).', 'See <!-- [it](old.md) -->', true],
  ['a.md', '[it]: old.md\n', '\n', true],
  ['A.HTML', '<a href="old.html">it</a>', '<a>it</a>', true],
  ['a.rst', 'See `it <https://example.com/old>`_.', 'See it.', true],
  ['a.md', 'See [it](https://example.com/old).', 'See [it](new.md).', false],
  ['a.md', 'See https://example.com/old', 'See [`it`](https://example.com/new)', false],
  ['a.js', '// https://example.com/old', '', false],
])('in %s, %j to %j is refused: %s', (path, before, after, isRefused) => {
  expect(faults(keepLinks, { [path]: [before, after] })).toEqual(isRefused ? [`removes a link from ${path}`] : []);
});

test('a link may move to another page', () => {
  expect(faults(keepLinks, { 'a.md': ['[it](b.md)', ''], 'b.md': ['', '[it](c.md)'] })).toEqual([]);
});
