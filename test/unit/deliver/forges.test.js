import { describe, expect, test } from 'vitest';
import { rateLimitMs } from '../../../src/deliver/forges/client.ts';
import { failureIn, newestRuns } from '../../../src/deliver/forges/github/checks.ts';
import { gitHubApiAt } from '../../../src/deliver/forges/github/login.ts';
import { locationOf } from '../../../src/deliver/forges/location.ts';
import { landSchema } from '../../../src/spec/land.ts';

test.each([
  ['https://github.com/acme/shop.git', 'https://github.com/'],
  ['https://user:token@GitHub.com/acme/shop/', 'https://github.com/'],
  ['git@github.com:acme/shop.git', 'https://github.com/'],
  ['ssh://git@ssh.github.com:443/acme/shop', 'https://github.com/'],
  ['work:acme/shop', 'https://work/'],
  ['ssh://git@git.example.com:2222/acme/shop.git', 'https://git.example.com/'],
  ['http://git.example.com:3000/gitea/acme/shop.git', 'http://git.example.com:3000/gitea'],
  ['https://notgithub.com:8443/acme/shop', 'https://notgithub.com:8443/'],
])('%s is acme/shop on %s', (url, site) => {
  const location = locationOf(url);
  expect([location.site.href, location.fullName]).toEqual([site, 'acme/shop']);
});

test.each(['/srv/acme/shop.git', '../acme/shop', 'file:///srv/acme/shop', 'https://example.com/shop', ''])(
  '%j is on no forge',
  (url) => expect(locationOf(url)).toBeUndefined(),
);

test.each([
  ['https://github.com', 'https://api.github.com'],
  ['https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['https://git.example.com:8443', 'https://git.example.com:8443/api/v3'],
])('the API of %s', (site, api) => expect(gitHubApiAt(new URL(site))).toBe(api));

test('api_url is a URL with no login in it', () => {
  const read = (api_url) => landSchema.safeParse({ api_url }).data?.api_url;
  expect(read('https://git.example.com/api/v1/')).toBe('https://git.example.com/api/v1');
  expect(['git.example.com', 'https://me:token@example.com/api/v1', 'https://a:b/'].map(read)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  [403, { 'retry-after': '30' }, '', 30_000],
  [429, { 'retry-after': '0' }, '', 1000],
  [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '90' }, '', 80_000],
  [403, {}, 'a secondary rate limit', 60_000],
  [429, { 'retry-after': 'soon' }, '', 60_000],
  [403, { 'x-ratelimit-remaining': '9' }, 'no access', undefined],
  [200, { 'x-ratelimit-remaining': '0' }, '', undefined],
])('the wait after %i %j %j', (statusCode, headers, body, ms) => {
  expect(rateLimitMs({ statusCode, headers, body }, 10_000)).toBe(ms);
});

describe('the runs of a check that count', () => {
  const workflowRuns = [
    [1, 10, 'push'],
    [2, 10, 'push'],
    [3, 10, 'pull_request'],
    [4, 11, 'push'],
  ].map(([check_suite_id, workflow_id, event]) => ({ check_suite_id, workflow_id, event }));
  const run = (id, suite, more) => ({
    id,
    name: 'test',
    check_suite: { id: suite },
    app: { slug: 'actions' },
    ...more,
  });

  test.each([
    ['a later suite replaces it', [run(2, 2), run(1, 1)], [2]],
    ['one that has not started replaces it', [run(1, 1, { started_at: '2026-01-01T00:00:00Z' }), run(2, 2)], [2]],
    ['another event does not', [run(1, 1), run(2, 3)], [1, 2]],
    ['nor another workflow', [run(1, 1), run(2, 4)], [1, 2]],
    ['nor another name', [run(1, 1), run(2, 2, { name: 'lint' })], [1, 2]],
    ['outside Actions, the app tells', [run(1, 7), run(2, 8), run(3, 9, { app: { slug: 'other' } })], [2, 3]],
  ])('%s', (_, runs, ids) => expect(newestRuns(runs, workflowRuns).map(({ id }) => id)).toEqual(ids));
});

describe("a job's log", () => {
  const noise = (amount) => Array(amount).fill('[command]/usr/bin/git config --unset');
  const exit = '##[error]Process completed with exit code 1.';

  test.each([
    ['clean-up follows', [...noise(500), 'the cause', exit, 'Post job cleanup.', ...noise(500)]],
    ['a later step fails too', ['the cause', exit, ...noise(500), exit]],
    ['an action fails', [...noise(500), '##[error]the cause', ...noise(500)]],
    ['an annotation comes long before the end', ['##[error]the cause', ...noise(500), exit]],
    ['nothing marks the error', [...noise(500), 'the cause', 'Post job cleanup.', ...noise(500)]],
    ['it just ends', [...noise(500), 'the cause']],
  ])('has the cause if %s', (_, lines) => {
    const shown = failureIn(`\uFEFF${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\r\n`).join('')}`);
    expect(shown).toMatch(/^(##\[error\])?the cause$/m);
    expect(shown.split('\n').length).toBeLessThan(150);
  });
});
