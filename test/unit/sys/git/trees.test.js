import { expect, test } from 'vitest';
import { compareChanges } from '../../../../src/sys/git/trees.ts';

/** Each change is `status path id`. */
const changes = (lines) =>
  lines.map((line) => line.split(' ')).map(([status, path, id]) => ({ status, path, id, mode: '100644' }));

test.each([
  ['other files', ['M a 1'], ['M b 2'], { separate: ['b'] }],
  ['the same edit', ['M a 1', 'D b 0'], ['M a 1', 'D b 0'], {}],
  ['two edits of a file', ['M a 1'], ['M a 2'], { editedByBoth: ['a'] }],
  ['an edit and a removal', ['M a 1'], ['D a 0'], { conflicts: ['a'] }],
  ['two new files of one name', ['A a 1'], ['A a 2'], { conflicts: ['a'] }],
  ['a file that becomes a folder', ['M b 1'], ['D a 0', 'A a/x 2'], { separate: ['a', 'a/x'] }],
  ['a new file in what becomes a file', ['A a/y/z 1'], ['A a 2', 'D a/x 0'], { conflicts: ['a/y/z'] }],
  ['a new folder with the name of a new file', ['A a 1'], ['A a/x 2'], { conflicts: ['a/x'] }],
])('comparing changes: %s', (_, ours, theirs, expected) => {
  const { separate, ...rest } = compareChanges(changes(ours), changes(theirs));
  expect({ ...rest, separate: separate.map(({ path }) => path) }).toMatchObject({
    conflicts: [],
    editedByBoth: [],
    ...expected,
  });
  if (!expected.conflicts) expect(separate).toHaveLength(expected.separate?.length ?? 0);
});
