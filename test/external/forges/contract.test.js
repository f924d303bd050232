// What every forge must do. Gitea is a real server. GitHub is a mock, whose every exchange is checked against its API description.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openForge } from '../../../src/deliver/forges/access.ts';
import { ForgeRefusal } from '../../../src/deliver/forges/forge.ts';
import { requestedChanges } from '../../../src/deliver/pull-requests/feedback.ts';
import { OutageError } from '../../../src/sys/errors.ts';
import { useGitea } from '../../support/gitea.js';
import { departuresOf } from '../../support/github-description.js';
import { createProject, until } from '../../support/project.js';
import { withTeam } from '../../support/team.js';

const { signal } = new AbortController();

/** A project whose commit `work` adds a third line to `a`. */
async function projectWithWork() {
  const project = createProject({ a: '1\n2\n' });
  await project.sh('git init -q && git add . && git commit -qm start');
  await project.sh('git checkout -qb work && echo 3 >>a && git commit -qam work && git checkout -q main');
  return project;
}

const pushWork = (project, url, branches) =>
  project.sh(`git push -q ${url} ${branches.map((name) => `work:refs/heads/${name}`).join(' ')}; git rev-parse work`);

async function onGitea(branches) {
  const [gitea, project] = [await useGitea(), await projectWithWork()];
  const [owner, bot, reader] = [await gitea.user('owner'), await gitea.user('bot'), await gitea.user('reader')];
  const repository = await owner.repository('shop');
  await repository.add(bot);
  await repository.add(reader, 'read');
  await repository.host(project);
  const people = { owner, reader };
  return {
    access: { forge: 'gitea', apiUrl: `${gitea.url}/api/v1`, fullName: repository.fullName, token: bot.token },
    commit: await pushWork(project, repository.pushUrl, branches),
    logins: { owner: owner.login, reader: reader.login },
    status: repository.status,
    merge: (number) => repository.merge(number, 'squash'),
    comment: (number, by, body) => repository.comment(number, body, people[by]),
    review: (number, by, verdict, body, onLine) =>
      repository.review(
        number,
        { request: 'REQUEST_CHANGES', approve: 'APPROVED', comment: 'COMMENT' }[verdict],
        body,
        {
          by: people[by],
          comments: onLine && [{ path: 'a', new_position: 3, body: onLine }],
        },
      ),
    rename: () => repository.api('PATCH', '', { name: 'store' }),
    archive: repository.archive,
  };
}

async function onGitHub(branches) {
  const project = await projectWithWork();
  const team = await withTeam(project);
  const statuses = new Map();
  team.statusesOf = () => [...statuses.values()];
  onTestFinished(() => {
    const toApi = team.requests.filter(({ url }) => url.host !== 'logs.localhost');
    expect(toApi.flatMap((request) => [...departuresOf(request)])).toEqual([]);
  });
  return {
    team,
    access: { forge: 'github', apiUrl: project.env.HTTP_PROXY, fullName: 'acme/shop', token: 'dummy-token' },
    commit: await pushWork(project, 'origin', branches),
    logins: { owner: 'owner', reader: 'reader' },
    status: (_, state, context, description) => statuses.set(context, { state, context, description }),
    merge: (number) => team.merge(team.pulls[number - 1], '--squash'),
    comment(number, login, body) {
      const { comments } = team.pulls[number - 1];
      comments.push({ id: comments.length + 1, user: { login }, body });
    },
    review(number, login, verdict, body, onLine) {
      const { reviews } = team.pulls[number - 1];
      const state = { request: 'CHANGES_REQUESTED', approve: 'APPROVED', comment: 'COMMENTED' }[verdict];
      const comments = onLine && [{ path: 'a', position: 3, diff_hunk: '@@ -1,2 +1,3 @@\n 1\n 2\n+3', body: onLine }];
      reviews.push({ id: reviews.length + 1, state, user: { login }, body, comments });
    },
    rename: () => Object.assign(team.repository, { full_name: 'acme/store' }),
    archive: () => Object.assign(team.repository, { archived: true }),
  };
}

async function connected(start, branches = ['loop/a-1']) {
  const world = await start(branches);
  const waits = [];
  const forge = openForge(world.access, (text) => waits.push(text));
  const open = (head = branches[0]) => forge.open({ title: 'Título', body: 'Ünï\ncode', head, base: 'main' }, signal);
  return { ...world, forge, open, waits };
}

async function allPulls(forge) {
  const pulls = [];
  for await (const page of forge.pulls(signal)) pulls.push(...page);
  return pulls;
}

describe.each([
  ['Gitea', onGitea],
  ['GitHub', onGitHub],
])('%s', (_, start) => {
  test('a pull request is opened once, found, edited, closed or merged, and listed across pages', async () => {
    const branches = [1, 2, 3, 4, 5].map((serial) => `loop/a-${serial}`);
    const { forge, open, merge } = await connected(start, branches);
    expect(await forge.repository(signal)).toMatchObject({ defaultBranch: 'main', obstacle: undefined });
    expect([await forge.pullFrom('loop/a-1', 'main', signal), await forge.pull(1, signal)]).toEqual([
      undefined,
      undefined,
    ]);

    const first = await open();
    expect(first).toMatchObject({
      number: 1,
      state: 'open',
      title: 'Título',
      body: 'Ünï\ncode',
      head: 'loop/a-1',
      base: 'main',
    });
    expect(first.createdAt).toBeGreaterThan(Date.parse('2020'));
    expect(await open()).toBeUndefined();
    expect(await forge.pullFrom('loop/a-1', 'main', signal)).toMatchObject({ url: first.url });
    await expect(open('missing')).rejects.toThrow(ForgeRefusal);

    for (const branch of branches.slice(1)) await open(branch);
    expect(await forge.edit(2, { title: 'New', state: 'closed' }, signal)).toMatchObject({
      title: 'New',
      body: 'Ünï\ncode',
      state: 'closed',
    });
    await merge(1);
    const listed = await allPulls(forge);
    expect(listed.map(({ head, state }) => `${head} ${state}`).sort()).toEqual(
      branches.map((branch, at) => `${branch} ${['merged', 'closed'][at] ?? 'open'}`),
    );
    const times = listed.map(({ updatedAt }) => updatedAt);
    expect(times).toEqual(times.toSorted((a, b) => b - a));
  });

  test('only the newest status of each name counts, however many there are', async () => {
    const { forge, commit, status } = await connected(start);
    expect(await forge.failingChecks(commit, signal)).toEqual({ checks: [], isComplete: true });
    for (const name of ['a', 'b', 'c', 'd', 'e', 'f', 'g']) await status(commit, 'failure', name, `${name} broke`);
    await status(commit, 'success', 'a', '');
    await status(commit, 'pending', 'b', '');
    const { checks } = await forge.failingChecks(commit, signal);
    expect((await Promise.all(checks.map(({ output }) => output()))).sort()).toEqual(
      [...'cdefg'].map((name) => `${name} broke`),
    );
  });

  test("a writer asks for changes by a review or a comment, with the place, and a reader's words go nowhere", async () => {
    const { forge, open, review, comment, logins } = await connected(start);
    await open();
    const asked = (answered = []) => requestedChanges(1, answered, { forge, signal, warn: expect.unreachable });
    await review(1, 'reader', 'request', 'from a reader');
    await review(1, 'reader', 'comment', '/revise from a reader');
    await review(1, 'owner', 'comment', 'Nice', 'Neat');
    await comment(1, 'reader', '/revise from a reader');
    for (const body of ['Thanks', 'Say /revise to it', '> /revise', '/revised']) await comment(1, 'owner', body);
    expect(await asked()).toEqual([]);

    await review(1, 'owner', 'request', 'In a review', 'Not 3');
    await review(1, 'owner', 'comment', 'Hm', '/revise on a line');
    await comment(1, 'owner', '\r\n/Revise\r\nin a comment');
    const [{ cause, text }, another] = await asked();
    expect(text).toMatch(/In a review\n\na(:3)?: Not 3\n@@.*\n\+3\n.*a(:3)?: \/revise on a line.*in a comment/s);
    expect(text).toContain(logins.owner);
    expect([another, await asked([cause])]).toEqual([undefined, []]);
    await review(1, 'owner', 'approve', 'Fine');
    expect((await asked())[0].cause.split(', ')).toEqual(cause.split(', ').slice(1));
  });

  test('a repository that has been renamed still takes writes', async () => {
    const { forge, open, rename } = await connected(start);
    await rename();
    expect((await forge.repository(signal)).fullName).toMatch(/\/store$/);
    expect(await open()).toMatchObject({ number: 1, title: 'Título' });
    expect(await forge.edit(1, { body: 'New' }, signal)).toMatchObject({ body: 'New' });
    expect(await allPulls(forge)).toHaveLength(1);
  });

  test('one that is archived says so', async () => {
    const { forge, archive } = await connected(start);
    await archive();
    expect((await forge.repository(signal)).obstacle).toContain('is archived');
  });
});

describe('GitHub alone', () => {
  test("a check run's log comes from another host, which gets no token, and a later suite replaces an earlier", async () => {
    const { forge, team, commit, access } = await connected(onGitHub);
    vi.stubEnv('http_proxy', access.apiUrl).stubEnv('no_proxy', 'none').stubEnv('npm_config_http_proxy', '');
    onTestFinished(() => vi.unstubAllEnvs());
    const run = (id, conclusion) => ({
      id,
      conclusion,
      name: 'test',
      app: { slug: 'github-actions' },
      check_suite: { id },
    });
    team.checksOf = () => [run(1, 'failure'), run(2, 'success'), run(3, 'failure')];
    team.workflowRuns = ['push', 'push', 'pull_request'].map((event, at) => ({
      check_suite_id: at + 1,
      workflow_id: 1,
      event,
    }));
    const { checks } = await forge.failingChecks(commit, signal);
    expect(await Promise.all(checks.map(({ output }) => output()))).toEqual(['The log of job 3']);
    expect(team.requests.at(-1)).toMatchObject({ url: new URL('http://logs.localhost/3'), token: undefined });
  });

  test('a request that is made again costs nothing of the rate limit', async () => {
    const { forge, team } = await connected(onGitHub);
    for (const branch of 'abcde') team.add(branch);
    expect(await allPulls(forge)).toEqual(await allPulls(forge));
    expect(team.requests.map(({ status }) => status)).toEqual([200, 200, 304, 304]);
  });

  test('the check of the mock can fail', () => {
    const request = { method: 'GET', url: new URL('http://api/repos/a/b/pulls?sort=recent'), status: 200 };
    expect([...departuresOf({ ...request, body: [{ number: '1' }] })]).toHaveLength(2);
    expect([...departuresOf({ ...request, body: [{ made_up: 1 }] })]).toHaveLength(2);
  });
});

describe('the client', () => {
  async function answering(...replies) {
    const world = await connected(onGitHub);
    world.team.around = (_, answer) => replies.shift() ?? answer();
    // These replies are not the API's own.
    onTestFinished(() => world.team.requests.splice(0));
    return world;
  }
  const limit = (seconds) => ({ status: 429, headers: { 'retry-after': seconds }, body: {} });

  test('reads again after a 502, but leaves a write to the run, which looks first', async () => {
    const { forge, open, team } = await answering({ status: 502, body: {} }, undefined, { status: 502, body: {} });
    await forge.repository(signal);
    await expect(open()).rejects.toThrow(OutageError);
    expect(team.requests.map(({ status }) => status)).toEqual([502, 200, 502]);
  });

  test('gives up on a long rate limit, and a stop ends the wait for a short one', async () => {
    const { forge, waits } = await answering(limit('3600'), limit('600'));
    await expect(forge.repository(signal)).rejects.toMatchObject({ exitCode: 4 });
    const stop = new AbortController();
    const asked = forge.repository(stop.signal);
    await until(() => waits.length > 0);
    stop.abort(new Error('stopped'));
    await expect(asked).rejects.toThrow('stopped');
  });

  test('says so if the answer is a web page', async () => {
    const { forge } = await answering({ body: '<html>' }, { body: '<html>' });
    await expect(forge.repository(signal)).rejects.toThrow('runtime.land.api_url');
    await expect(allPulls(forge)).rejects.toThrow('runtime.land.api_url');
  });
});
