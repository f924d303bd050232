import { expect, test } from 'vitest';
import { retryTime } from '../../../../src/work/steps/sources/retry-after.ts';

test.each([
  ['3600', '2026-01-10T01:00:00Z'],
  ['1.5', '2026-01-10T00:00:01.500Z'],
  ['Sat, 10 Jan 2026 00:02:00 GMT', '2026-01-10T00:02:00Z'],
  ['1768003200', '2026-01-11T00:00:00Z'],
  ['Fri, 09 Jan 2026 00:00:00 GMT', undefined],
  ['soon', undefined],
  [null, undefined],
])('Retry-After: %s', (header, expected) => {
  expect(retryTime(header, Date.parse('2026-01-10T00:00:00Z'))).toBe(expected && Date.parse(expected));
});
