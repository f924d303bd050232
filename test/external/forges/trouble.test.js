// Runs against a GitHub that lags, refuses or has moved, and against people who edit what the loop wrote.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { until } from '../../support/project.js';
import { withTeam } from '../../support/team.js';

const FIX = drop('x');
const REPAIR = `cat "$LOOP_EVIDENCE_FILE" >>~/evidence; ${FIX}; echo try >>"$LOOP_TARGET_ID"`;

async function teamLoop(files, runtime = {}, land = {}, fields = {}) {
  const project = await findingsLoop(
    files,
    { worker: FIX, ...runtime, land: { to: 'pull_requests', group_by: 'target', ...land } },
    { fail_condition_rule: { threshold: 3 }, ...fields },
  );
  return { project, team: await withTeam(project) };
}

const posts = (team) => team.requests.filter(({ method }) => method === 'POST');
const forget = (project) => rmSync(project.path('.loop'), { recursive: true });

test('a branch in a merge queue is set aside, a review that cannot be read is left, and the others go on', async () => {
  const { project, team } = await teamLoop({ a: 'bad:x', b: 'bad:x' }, { worker: `echo >>~/worked x; ${FIX}` });
  await project.run();
  const queued = team.headOf('loop/todo/src-a-1');
  team.origin(`printf '#!/bin/sh\\n! grep src-a-1 || { echo It is in a merge queue; exit 1; }\\n' >hooks/pre-receive`);
  team.origin('chmod +x hooks/pre-receive');
  team.push('main', `sed -i '2s/$/ more/' src/a && echo bad:x >src/c && git add . && git commit -qm moved`);
  team.around = (route, answer) => (route === 'GET /pulls/2/reviews' ? { status: 410, body: {} } : answer());

  const { report, targets } = await project.run();
  expect(report).toMatchObject({ exit: 4, attempts: 2 });
  expect(targets['src/a'].reason).toContain('merge queue');
  expect([team.open().length, team.headOf('loop/todo/src-a-1')]).toEqual([3, queued]);

  team.origin('rm hooks/pre-receive');
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 0 });
  expect(team.origin('git rev-parse loop/todo/src-a-1^')).toBe(team.headOf('main'));
});

test("a comment asks for a repair, which keeps a person's title and text, in a repository that has been renamed", async () => {
  const { project, team } = await teamLoop({ a: 'bad:x' }, { worker: REPAIR });
  team.repository.full_name = 'other/store';
  await project.run();
  const [pull] = team.pulls;
  expect(pull.body).toContain('start a comment with `/revise`');
  pull.title = 'Mine';
  pull.comments.push({ id: 5, user: { login: 'owner' }, body: '/revise Try again' });
  // This edit is made while the worker works.
  team.around = (route, answer) => {
    if (route === 'GET /issues/1/comments' && !pull.body.includes('#7'))
      team.change(pull, { body: `${pull.body}\r\nCloses #7` });
    return answer();
  };
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 1 });
  expect(project.notes('evidence')).toContain('/revise Try again');
  expect(pull).toMatchObject({ title: 'Mine', body: expect.stringMatching(/Closes #7.*"comment 5"/s) });
  forget(project);
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 0 });
});

test('a list that lags or is always empty brings no second pull request, and no flood', async () => {
  const { project, team } = await teamLoop({ a: 'bad:x' });
  const hiding = (pattern) => (route, answer) => (pattern.test(route) ? { body: [] } : answer());
  team.around = hiding(/^GET .*\/pulls$/);
  const status = async () => {
    const { exitCode, targets } = await project.run();
    return [exitCode, targets['src/a'].status, targets['src/a'].pull_request, posts(team).length];
  };
  const url = 'https://github.localhost/acme/shop/pull/1';
  expect(await status()).toEqual([4, 'waiting', url, 1]);
  // The ledger has its number.
  expect(await status()).toEqual([4, 'waiting', url, 1]);
  forget(project);
  expect(await status()).toEqual([4, 'waiting', undefined, 2]);

  forget(project);
  team.around = (route, answer) => hiding(posts(team).length < 3 ? /^GET .*\/pulls$/ : /^GET \/pulls$/)(route, answer);
  expect(await status()).toEqual([4, 'waiting', url, 3]);
  expect(team.pulls).toHaveLength(1);
});

test('--watch lists every pull request once, and then only what has changed', async ({ onTestFinished }) => {
  const { project, team } = await teamLoop({ a: 'bad:x' }, { interval: '50ms' });
  for (let serial = 0; serial < 40; serial++) team.add(`others/${serial}`, { state: 'closed' });
  const run = project.cli(['run', '--watch']);
  onTestFinished(async () => {
    run.kill('SIGKILL');
    await run;
  });
  await until(() => team.open().length === 1);
  const [pull] = team.open();
  const since = team.requests.length;
  await until(() => team.requests.filter(({ status }) => status === 304).length > 15);
  // Its closing is on the second page by the time that the loop looks.
  team.change(pull, { state: 'closed' });
  for (const other of team.pulls.slice(0, 6)) team.change(other, {});
  await until(() => project.outcomes('src/a').includes('blocked'));
  const pages = team.requests.slice(since).map(({ url }) => Number(url.searchParams.get('page')));
  expect(Math.max(...pages)).toBeLessThanOrEqual(3);
});

test('900 long ids in one file fit in a body, and closing it blocks them all with no ledger', async () => {
  const { project, team } = await teamLoop(
    { a: 'bad:x' },
    { worker: undefined, workers: [{ worker: drop('x', 'src/a'), batch: 'all' }] },
    { group_by: 'all' },
    {
      target_discovery_command: `! grep -q bad src/a || jq -cn '[range(900) | {file: "src/a", id: (tostring + "-" + "long" * 40)}]'`,
      target_identity_key: 'id',
    },
  );
  const statuses = async () => new Set((await project.run()).report.targets.map(({ status }) => status));
  expect(await statuses()).toEqual(new Set(['waiting']));
  team.pulls[0].state = 'closed';
  forget(project);
  expect(await statuses()).toEqual(new Set(['blocked']));
  expect(team.pulls).toHaveLength(1);
});

test("of two logins in gh, the remote's host gets its own, and no worker or log has it", async () => {
  const { project, team } = await teamLoop(
    { a: 'bad:x' },
    { worker: `gh auth token >>~/seen; env >>~/seen; cat ~/.config/gh/hosts.yml; ${FIX}` },
  );
  const login = (host, token) =>
    `${host}:\n  user: me\n  oauth_token: ${token}\n  users:\n    me:\n      oauth_token: ${token}\n`;
  project.write(
    '../home/.config/gh/hosts.yml',
    login('github.com', 'dummy-public') + login('ghe.localhost', 'dummy-enterprise'),
  );
  project.write('../home/.config/gh/config.yml', 'version: "1"\n');
  Object.assign(project.env, { GH_HOST: undefined, GH_REPO: undefined, GH_TOKEN: 'dummy-public' });
  const url = 'http://ghe.localhost/acme/shop.git';
  await project.sh(`git remote set-url origin ${url}; git config url.${project.home}/origin.git.insteadOf ${url}`);

  expect((await project.run()).exitCode).toBe(4);
  const sent = team.requests.map(({ url: { host, pathname }, token }) => `${host}${pathname.slice(0, 7)} ${token}`);
  expect(new Set(sent)).toEqual(new Set(['ghe.localhost/api/v1 undefined', 'ghe.localhost/api/v3 dummy-enterprise']));
  expect(project.notes('seen').join()).not.toContain('dummy-');
  expect(await project.sh('cat .loop/todo/runs/*/logs/*')).toMatch(/ghe.localhost:\n.*\n {2}oauth_token: \[secret\]/);

  rmSync(`${project.home}/.config/gh/hosts.yml`);
  expect((await project.run()).report).toMatchObject({
    exit: 2,
    reason: expect.stringContaining('--hostname ghe.localhost'),
  });
});

test('with done_when: verified, only what fails on the base takes room, and only a merge that passes resolves it', async () => {
  const { project, team } = await teamLoop(
    { a: 'fine', b: 'bad:x', c: 'bad:x', d: 'bad:x' },
    { worker: REPAIR, done_when: 'verified', verify: '! grep -q bad "$LOOP_TARGET_ID"' },
    { max_open: 2 },
    { target_discovery_command: 'ls src/*', target_identity_key: 'line' },
  );
  const statuses = async () =>
    (await project.run()).report.targets.map(({ status, by_loop }) => (by_loop ? 'fixed' : status));
  expect(await statuses()).toEqual(['resolved', 'waiting', 'waiting', 'waiting']);
  const [b, c] = team.pulls;
  expect([b.title, c.title]).toEqual(['todo: fix src/b', 'todo: fix src/c']);

  team.merge(b, '--squash');
  c.comments.push({ id: 1, user: { login: 'owner' }, body: '/revise' });
  expect(await statuses()).toEqual(['resolved', 'fixed', 'waiting', 'waiting']);
  expect(team.origin(`git show ${c.head.ref}:src/c`)).toBe('// c\ntry\ntry');

  team.push(c.head.ref, 'echo bad:x >>src/c && git commit -qam spoilt');
  team.merge(c);
  team.pulls[2].state = 'closed';
  expect(await statuses()).toEqual(['resolved', 'resolved', 'waiting', 'blocked']);
  expect(team.open().map(({ title }) => title)).toEqual(['todo: fix src/c']);
});

test('HTTPS goes through the proxy, and a private authority is named as the cause until it is trusted', async ({
  onTestFinished,
}) => {
  const { project } = await teamLoop({ a: 'bad:x' }, {}, { forge: 'github' });
  await project.sh(`git remote set-url origin https://ghe.localhost/acme/shop
    openssl req -x509 -newkey rsa:2048 -nodes -keyout ~/key -out ~/cert -subj /CN=ghe -addext subjectAltName=DNS:ghe.localhost`);
  const [key, cert] = ['key', 'cert'].map((name) => project.read(`../home/${name}`));
  const site = createSecureServer({ key, cert }, ({ url }, response) =>
    response.end(JSON.stringify({ full_name: url, archived: true })),
  );
  const proxy = createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    site.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  Object.assign(project.env, {
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    GH_ENTERPRISE_TOKEN: 'dummy-token',
  });

  expect((await project.run()).report.reason).toContain('NODE_EXTRA_CA_CERTS');
  project.env.NODE_EXTRA_CA_CERTS = `${project.home}/cert`;
  expect((await project.run()).report.reason).toContain('/api/v3/repos/acme/shop is archived');
});
