import { describe, expect, test } from 'vitest';
import { parseCodeowners } from '../../../src/deliver/pull-requests/codeowners.ts';
import { standingRequests } from '../../../src/deliver/pull-requests/feedback.ts';
import { parseResponse, rateLimitMs } from '../../../src/deliver/pull-requests/github.ts';
import { groupTargets } from '../../../src/deliver/pull-requests/grouping.ts';
import { ownPull } from '../../../src/deliver/pull-requests/pulls.ts';
import { formatRecord, parseRecord } from '../../../src/deliver/pull-requests/record.ts';

describe('CODEOWNERS', () => {
  test.each([
    ['*.js', 'a/b.js', true],
    ['*.js', 'a/b.JS', false],
    ['docs/*', 'docs/a.md', true],
    ['docs/*', 'docs/deep/a.md', false],
    ['docs/*', 'x/docs/a.md', false],
    ['apps/', 'x/apps/y/a', true],
    ['apps/', 'apps', false],
    ['/docs/', 'docs/deep/a.md', true],
    ['/docs/', 'x/docs/a.md', false],
    ['**/logs', 'x/logs/y/a', true],
    ['/app/(auth)', 'app/(auth)/a', true],
    ['my\\ folder/', 'my folder/a', true],
    ['*', '.github/a', true],
    ['!a', 'b', false],
    ['[ab].js', 'a.js', false],
  ])('%s and %s: %s', (pattern, path, isOwned) => {
    expect(parseCodeowners(`${pattern} @a`)(path)).toEqual(isOwned ? ['@a'] : []);
  });

  test('the last valid line wins, in a file as Windows saves it', () => {
    const owners = parseCodeowners('\uFEFF* @Z a@b.c # all\r\n\r\n# none\r\n/free\r\n/bad nobody\r\n');
    expect(['a', 'free/a', 'bad/a'].map(owners)).toEqual([['@z', 'a@b.c'], [], ['@z', 'a@b.c']]);
  });
});

describe('grouping', () => {
  const rules = {
    maxFiles: 2,
    maxOpen: 3,
    taken: new Set(['a-1']),
    labelOf: ({ id }) => id[0],
    filesOf: ({ id }) => [id.split(':')[0]],
  };
  const group = (ids, existing = []) =>
    groupTargets(
      existing,
      ids.map((id) => ({ id })),
      rules,
    );

  test('a label fills branches of max_files, a file stays whole, and no name is used twice', () => {
    const { groups, obstacles } = group(['a1:x', 'b1', 'a2', 'a3', 'a1:y', 'c1']);
    expect(groups.map(({ name, ids }) => [name, ...ids])).toEqual([
      ['a-2', 'a1:x', 'a2', 'a1:y'],
      ['b-1', 'b1'],
      ['a-3', 'a3'],
    ]);
    expect([...obstacles]).toEqual([['c1', expect.stringContaining('max_open')]]);
  });

  test('an open pull request takes no more, and holds back targets in its files', () => {
    const { groups, obstacles } = group(
      ['a1:y', 'a2'],
      [{ name: 'a-1', label: 'a', ids: new Set(['a1:x']), files: new Set(['a1']), openAs: 7 }],
    );
    expect(groups.map(({ ids }) => [...ids])).toEqual([['a1:x'], ['a2']]);
    expect(obstacles.get('a1:y')).toContain('7');
  });
});

test("no id can end or forge a record, and a fork's pull request is not the loop's", () => {
  const forged = formatRecord({ loop: 'l', group: '', targets: ['other'], repairs: [] });
  const record = { loop: 'l', group: '@a', targets: [forged, 'a\n-->#1'], repairs: [] };
  const body = `${forged}\r\n${formatRecord(record)}\r\nA person's note`;
  expect(parseRecord(body)).toEqual(record);
  expect(formatRecord(record).slice(4, -3)).not.toMatch(/[<>@#\n]/);
  const from = (id) =>
    ownPull(
      { state: 'closed', body, head: { ref: 'loop/l/a-1', repo: { id } }, base: { repo: { id: 1 } } },
      'loop/l',
      'l',
    );
  expect([from(1)?.name, from(2)]).toEqual(['a-1', undefined]);
});

test.each([
  ['403 Forbidden\nRetry-After: 30\r\n\r\n{}', 30_000],
  ['403 Forbidden\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 90\r\n\r\n{}', 80_000],
  ['403 Forbidden\nA: b\r\n\r\n{"message":"a secondary rate limit"}', 60_000],
  ['403 Forbidden\nX-Ratelimit-Remaining: 9\r\n\r\n{"message":"no access"}', undefined],
  ['200 OK\nX-Ratelimit-Remaining: 0\r\n\r\n{}', undefined],
])('the wait after %j', (output, ms) => {
  expect(rateLimitMs(parseResponse(`HTTP/2.0 ${output}`), 10_000)).toBe(ms);
});

test('an approval ends a request for changes, and a comment does not', () => {
  const reviews = [
    ['a', 'CHANGES_REQUESTED'],
    ['b', 'CHANGES_REQUESTED'],
    ['a', 'APPROVED'],
    ['b', 'COMMENTED'],
  ];
  expect(
    standingRequests(reviews.map(([login, state], id) => ({ id, state, user: { login } }))).map(({ id }) => id),
  ).toEqual([1]);
});
