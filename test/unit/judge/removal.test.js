import { expect, test } from 'vitest';
import { objectionTo } from '../../../src/judge/gates/discovery.ts';
import { compare } from '../../../src/measure/compare.ts';

const words = (text) => text.split(' ').filter(Boolean);

const listing = (text) => ({ targets: new Map(words(text).map((id) => [id, { id }])) });

/** Whether a change that is meant for `ids` has taken them off the list. */
function removes(ids, before, after, renames = [], touched = []) {
  const [was, is] = [listing(before), listing(after)];
  const stack = {
    parts: [{ targets: ids.map((id) => ({ id })) }],
    layers: [{ submission: { waived: [] }, files: touched.map((path) => ({ path })) }],
  };
  return objectionTo(stack, was, { listing: is, ...compare(was, is, { renames }) }, (path) => path) === undefined;
}

// The target is the first id. Renames are written `before>after`.
test.each([
  ['goes', 'a b', 'b', '', true],
  ['stays', 'a b', 'a', '', false],
  ['is renamed', 'src/a', 'src/ax', 'src/a>src/ax', false],
  ['is renamed and fixed', 'src/a', '', 'src/a>src/ax', true],
  ['is renamed twice', 'a', 'axx', 'a>ax ax>axx', false],
  ['is renamed, and listed by its name alone', 'a', 'ax', 'todo/a>todo/ax', false],
  ['is renamed, and listed from a folder', 'x/a', 'y/a', 'src/x/a>src/y/a', false],
  ['is renamed, and listed with a dot', './src/a', './src/ax', 'src/a>src/ax', false],
  ['is renamed, and listed with a rule', 'src/a:rule', 'lib/a:rule', 'src/a>lib/a', false],
  ['is a folder that is renamed', 'src/a', 'src/ax', 'src/a/file>src/ax/file', false],
  ['is a folder, from which a file is moved', 'src/a src/b', 'src/b', 'src/a/file>src/b/file', true],
  ['goes, while a longer name is renamed', 'a ab', 'ac', 'ab>ac', true],
  ['moves down a line', 'a:1:BAD', 'a:2:BAD', '', false],
  ['moves along its line', 'a:1:5:BAD', 'a:1:7:BAD', '', false],
  ['moves down a line in a renamed file', 'a:1', 'b:2', 'a>b', false],
  ['goes, and its twin moves up', 'a:1:BAD a:3:BAD', 'a:2:BAD', '', true],
])('a target that %s', (_, before, after, renames, isRemoved) => {
  const pairs = words(renames).map((rename) => rename.split('>'));
  expect(removes(words(before).slice(0, 1), before, after, pairs)).toBe(isRemoved);
});

test('one removal does not cover two twins, nor clear either', () => {
  expect(removes(['a:1', 'a:3'], 'a:1 a:3 b:1', 'a:2')).toBe(false);
  const { gains } = compare(listing('a:1 a:3 b:1'), listing('a:2'));
  expect(gains.map(({ id, after }) => [id, after])).toEqual([
    ['a:1', 1],
    ['a:3', 1],
    ['b:1', 0],
  ]);
});

test.each([
  ['b:1:TODO', 'a b', false],
  ['./src/b:1:TODO', 'a src/b', false],
  ['a:1:TODO-later', 'a', false],
  ['b:1:TODO', 'a', true],
  ['b:1:TODO', 'a ab', true],
])('a change that adds the target %s, and touches %s', (added, touched, lands) => {
  expect(removes(['a:1:TODO'], 'a:1:TODO', added, [], words(touched))).toBe(lands);
});
