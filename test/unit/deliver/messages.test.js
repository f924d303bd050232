import { expect, test } from 'vitest';
import { composeMessage, subjectOf } from '../../../src/deliver/messages/message.ts';
import { isConventional } from '../../../src/deliver/messages/style.ts';
import { trailersIn } from '../../../src/deliver/messages/trailers.ts';

const target = (id, ...rules) => ({ id, findings: rules.map((rule) => ({ rule })) });
const CONVENTIONAL = { slug: 'lint', template: 'fix: {{summary}}' };

test.each([
  [{ slug: 'lint' }, [{ before: { id: 'a' } }], 'lint: fix a'],
  [{ slug: 'lint' }, [{ before: { id: 'a' } }, { before: { id: 'b' } }], 'lint: fix 2 targets'],
  [CONVENTIONAL, [{ before: target('a', 'x', 'x', 'y'), after: target('a', 'y') }], 'fix: clear 2 findings in a'],
  [CONVENTIONAL, [{ before: { id: '$& b' } }], 'fix: clear $& b'],
  [CONVENTIONAL, [{ before: { id: 'a'.repeat(70) } }], 'fix: clear 1 target'],
  [CONVENTIONAL, [{ before: { id: 'Do it.' } }], 'fix: clear 1 target'],
])('the subject in %j for %j', (style, helped, subject) => {
  expect(subjectOf(style, helped)).toBe(subject);
});

test('the body has the counts that changed, and a long id is folded and read back whole', () => {
  const id = 'deep folder/'.repeat(20).trim();
  const message = composeMessage(
    CONVENTIONAL,
    [{ before: target(id, 'x', 'x', 'y'), after: target(id, 'y', 'z') }],
    [],
  );
  expect(message.split('\n\n')[1]).toBe('- x goes from 2 to 0\n- z goes from 0 to 1');
  expect(Math.max(...message.split('\n').map((line) => line.length))).toBe(100);
  expect(trailersIn(message, 'Loop-Target')).toEqual([id]);
});

test('a history is conventional if most of it is', () => {
  expect(isConventional(['feat(a)!: b', 'fix: c', 'Start'])).toBe(true);
  expect(isConventional(['net: b', 'fix: c'])).toBe(false);
  expect(isConventional([])).toBe(false);
});

test.each([
  '#12 needs docs',
  'Explain [skip ci]',
  'Say "why" \\ [CI SKIP], [no ci] and ***NO_CI***',
  'This closes: a/b#3, and fixes GH-4',
  'Resolves https://github.com/a/b/issues/5',
])('the id %j neither closes an issue nor skips CI, and is read back whole', (id) => {
  const message = composeMessage({ slug: 'todo' }, [{ before: { id } }], []);
  expect(message).toMatch(/^todo: fix 1 target\n/);
  expect(message).not.toMatch(/(fix|close|resolve)(e?s)?:? \S*(#|gh-|issues\/)\d|\[(skip|no|ci) |\*{3}NO_CI/i);
  expect(trailersIn(message, 'Loop-Target')).toEqual([id]);
});
