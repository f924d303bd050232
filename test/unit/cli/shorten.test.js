import { expect, test } from 'vitest';
import { MAX_REPLY_LENGTH, shorten } from '../../../src/mcp/shorten.ts';

test('a small report is left as it is, but for an integer that JSON would round', () => {
  expect(shorten({ ids: ['a'], key: 9007199254740993n, none: null })).toEqual({
    ids: ['a'],
    key: '9007199254740993',
    none: null,
  });
});

test('what is shown and what is left out add up, at every depth', () => {
  const targets = Array.from({ length: 1000 }, () => ({ log: 'x'.repeat(20_000) }));
  const reply = shorten({ targets });
  expect(JSON.stringify(reply).length).toBeLessThanOrEqual(MAX_REPLY_LENGTH);
  const shown = reply.targets.length;
  expect(reply.left_out).toEqual({
    targets: 1000 - shown,
    'targets[].log': shown * (20_000 - reply.targets[0].log.length),
  });
});

test('a text is not cut inside a character', () => {
  expect(shorten({ text: `a${'😀'.repeat(20_000)}` }).text.isWellFormed()).toBe(true);
});

test('a report that cannot be made to fit is not sent', () => {
  expect(shorten(Object.fromEntries(Array.from({ length: 10_000 }, (_, key) => [key, 1])))).toBeUndefined();
});
