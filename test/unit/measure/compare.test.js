import { expect, test } from 'vitest';
import { compare } from '../../../src/measure/compare.ts';
import { groupFindings } from '../../../src/measure/group.ts';
import { failingLines } from '../../../src/measure/tests/describe.ts';
import { idOfTest } from '../../../src/measure/tests/results.ts';
import { groupBy } from '../../../src/sys/group-by.ts';

const words = (text) => text.split(' ').filter(Boolean);

/** `a` is an edited file, `a>b` a renamed one, and `a@3,1,3,2` has a hunk. */
function diffOf(text) {
  const diff = { renames: [], files: new Map(), added: [] };
  for (const [names, hunk] of words(text).map((word) => word.split('@'))) {
    const [from, removed, to, added] = hunk?.split(',').map(Number) ?? [];
    for (const name of names.split('>')) diff.files.set(name, hunk ? [{ from, removed, to, added }] : []);
    if (names.includes('>')) diff.renames.push(names.split('>'));
  }
  return diff;
}

/** Each finding is `file:line:message`. */
function findings(text, key = ['file']) {
  const all = words(text).map((word) => word.split(':'));
  const listed = all.map(([file, line, message]) => ({ file, line: Number(line), rule: 'r', message, fatal: false }));
  return { targets: groupFindings(listed, key), coverage: { silenced: [], passed: [] } };
}

const added = ({ losses }) => losses.flatMap((loss) => loss.findings ?? []).map(({ file, line }) => `${file}:${line}`);

test.each([
  ['stays', 'a:3:x', 'a:3:x', '', ''],
  ['moves with lines added above it', 'a:3:x', 'a:5:x', 'a@1,0,1,2', ''],
  ['moves with lines removed above it', 'a:9:x', 'a:7:x', 'a@2,2,2,0', ''],
  ['is on a line that is rewritten as several', 'a:3:x', 'a:5:x', 'a@3,1,3,3', ''],
  ['has other numbers in its message', 'a:3:is-120-long', 'a:3:is-95-long', 'a@3,1,3,1', ''],
  ['moves with its file, which its message names', 'a:3:in(a)', 'b:3:in(b)', 'a>b', ''],
  ['has a twin that is fixed', 'a:3:x a:4:x', 'a:3:x', 'a@3,1,3,0', ''],
  ['is fixed, and another is made', 'a:3:x', 'a:3:y', 'a@3,1,3,1', 'a:3'],
  ['is fixed, and the same is made on another line', 'a:3:x', 'a:9:x', 'a@3,1,3,1', 'a:9'],
  ['is deleted, and the same is made on the next line', 'a:3:x', 'a:3:x', 'a@3,1,3,0', 'a:3'],
  ['is doubled', 'a:3:x', 'a:3:x a:4:x', 'a@4,0,4,1', 'a:4'],
  ['goes to another file', 'a:3:x', 'b:3:x', 'a@3,1,3,0 b', 'b:3'],
])('a finding that %s', (_, before, after, diff, expected) => {
  expect(added(compare(findings(before), findings(after), diffOf(diff)))).toEqual(words(expected));
});

test('a finding that has only moved is no gain, whatever its id', () => {
  const key = ['file', 'line'];
  expect(compare(findings('a:3:x', key), findings('a:4:x', key), diffOf('a@1,0,1,1'))).toEqual({
    gains: [],
    losses: [],
  });
  expect(compare(findings('a:3:x'), findings('b:3:x'), diffOf('a>b'))).toEqual({ gains: [], losses: [] });
  expect(compare(findings('a:3:x a:4:y'), findings('b:3:x'), diffOf('a>b')).gains).toEqual([
    { kind: 'fewer', id: 'a', before: 2, after: 1 },
  ]);
});

test.each([
  ['a:1:TODO', 'a:2:TODO', '', ''],
  ['a:1:TODO', 'b:1:TODO', 'a>b', ''],
  ['a:1:TODO', 'a:1:TODO a:5:TODO', '', 'a:5:TODO'],
  ['a:1:TODO', 'b:1:TODO c:1:TODO', '', 'b:1:TODO c:1:TODO'],
])('without a format, from %s to %s', (before, after, diff, expected) => {
  const ids = (text) => ({ targets: new Map(words(text).map((id) => [id, { id }])) });
  expect(compare(ids(before), ids(after), diffOf(diff)).losses.map(({ id }) => id)).toEqual(words(expected));
});

/** Each test is `file/name`, after `-` if it fails, `~` if it is skipped and `!` if it is a file that does not load. */
function tests(text) {
  const results = words(text).map((word) => {
    const [, mark, file, name] = /^([-~!]?)(?:(\w+)\/)?(.*)/.exec(word);
    if (mark === '!') return { file: name, name, status: 'failed', failsToLoad: true };
    return { file, name: name.replaceAll('_', ' '), status: { '-': 'failed', '~': 'skipped' }[mark] ?? 'passed' };
  });
  return { targets: new Map(), tests: groupBy(results, idOfTest) };
}

test.each([
  ['two are mended and a third is broken', '-a/1 -a/2 a/3', 'a/1 a/2 -a/3', 'src', ['3 fails']],
  ['an old failure stays', '-a/1 a/2', '-a/1 a/2', 'src', []],
  ['a new one fails', 'a/1', 'a/1 -a/2', 'a', ['2 fails']],
  ['one of two with the same name breaks', 'x x', 'x -x', 'src', ['x fails']],
  ['one of two with the same name vanishes', 'x x', 'x', 'src', ['x is no longer run']],
  ['one is skipped, and another added', 'a/1', '~a/1 a/2', 'a', ['1 is skipped']],
  ['one is renamed in a file that was edited', 'a/1', 'a/2', 'a', []],
  ['one is renamed in a file that was not', 'a/1', 'a/2', 'src', ['1 is no longer run']],
  ['two vanish for one new one', 'a/1 a/2', 'a/3', 'a', ['2 is no longer run']],
  ['one vanishes for a new one in another file', 'a/1', 'b/2', 'a b', ['1 is no longer run']],
  ['one moves to another file', 'a/1', 'b/1', 'a b', []],
  ['one with no file is renamed, and a test file was edited', '1', '2', 'test/a.js', []],
  ['one with no file is renamed, and none was', '1', '2', 'src/inspect.js', ['1 is no longer run']],
  ['a failing one is renamed', '-a/1', '-a/2', 'a', []],
  ['a file is renamed', 'a/1 -a/2', 'b/1 -b/2', 'a>b', []],
  ['a file no longer loads', 'a/1', '!a', 'src', ['a fails', '1 is no longer run']],
  ['a file loads at last, with a failure', '!a', 'a/1 -a/2', 'src', []],
  ['the runner fails outside any test', 'a/1', 'a/1 -(outside_any_test)', 'src', ['(outside any test) fails']],
  ['the last failure was hiding that', '-a/1', 'a/1 -(outside_any_test)', 'src', []],
])('tests, when %s', (_, before, after, diff, expected) => {
  const { regressions } = compare(tests(before), tests(after), diffOf(diff)).tests;
  expect(regressions.map(({ test, how }) => `${test.name} ${how}`)).toEqual(expected);
});

test('the lines of output that look like failures are picked out', () => {
  const output = [
    'ok 1 reports an error',
    'not ok 2 adds',
    '  TypeError: no',
    ...Array(50).fill('coverage'),
    '# fail 0',
  ];
  expect(failingLines(output.join('\n'))).toBe('not ok 2 adds\nTypeError: no');
  expect(failingLines('nothing\nto see')).toBe('nothing\nto see');
});
