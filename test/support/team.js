import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { mockGitHub } from './mock-github.js';

const PAGE_SIZE = 4;
const refusal = (status, message, more) => ({ status, body: { message, ...more } });
const NOT_FOUND = refusal(404, 'Not Found');

function paged(url, items, key) {
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', page + 1);
  const shown = items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  return {
    body: key ? { total_count: items.length, [key]: shown } : shown,
    headers: page * PAGE_SIZE < items.length ? { link: `<${next}>; rel="next"` } : {},
  };
}

/** A pull request or a review, without what tests hang on it. */
const shown = ({ reviews, comments, ...fields }) => fields;

/** By method and path under the repository. */
const ROUTES = {
  'GET ': ({ repository }) => ({ body: repository }),
  'GET /pulls'({ pulls, repository }, { url }) {
    const head = url.searchParams.get('head');
    const matching = pulls.filter((pull) => !head || head === `${repository.full_name.split('/')[0]}:${pull.head.ref}`);
    const field = url.searchParams.get('sort') === 'updated' ? 'updated_at' : 'created_at';
    return paged(url, matching.toSorted((a, b) => b[field].localeCompare(a[field])).map(shown));
  },
  'GET /pulls/(\\d+)': ({ pulls }, _, number) => (pulls[number - 1] ? { body: shown(pulls[number - 1]) } : NOT_FOUND),
  'GET /commits/([^/]+)/pulls': ({ pulls }, { url }, branch) =>
    paged(
      url,
      pulls.filter(({ head, state }) => head.ref === decodeURIComponent(branch) && state === 'open').map(shown),
    ),
  'POST /pulls'(team, { input: { head, base, title, body } }) {
    const invalid = (message) =>
      refusal(422, 'Validation Failed', { errors: [{ resource: 'PullRequest', code: 'custom', message }] });
    if (!team.headOf(head)) return invalid('The head is invalid.');
    if (body.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
    if (team.open().some((pull) => pull.head.ref === head))
      return invalid(`A pull request already exists for acme:${head}.`);
    return { status: 201, body: shown(team.add(head, { base: { ref: base, repo: { id: 1 } }, title, body })) };
  },
  'PATCH /pulls/(\\d+)': (team, { input }, number) => ({ body: shown(team.change(team.pulls[number - 1], input)) }),
  'GET /commits/(\\w+)/check-runs': ({ checksOf }, { url }, commit) => paged(url, checksOf(commit), 'check_runs'),
  'GET /commits/(\\w+)/status': ({ statusesOf }, { url }, commit) => paged(url, statusesOf(commit), 'statuses'),
  'GET /actions/runs': ({ workflowRuns }, { url }) => paged(url, workflowRuns, 'workflow_runs'),
  'GET /actions/jobs/(\\d+)/logs': (_, __, id) => ({
    status: 302,
    headers: { location: `http://logs.localhost/${id}` },
    body: '',
  }),
  'GET /pulls/(\\d+)/reviews': ({ pulls }, { url }, number) => paged(url, pulls[number - 1].reviews.map(shown)),
  'GET /pulls/(\\d+)/reviews/(\\d+)/comments': ({ pulls }, { url }, number, id) =>
    paged(url, pulls[number - 1].reviews.find((review) => review.id === Number(id)).comments ?? []),
  'GET /issues/(\\d+)/comments': ({ pulls }, { url }, number) => paged(url, pulls[number - 1].comments),
  'GET /collaborators/(.+)/permission': (_, __, login) => ({
    body: { permission: login === 'owner' ? 'write' : 'read' },
  }),
};

function routed(team, route, request) {
  for (const [pattern, answer] of Object.entries(ROUTES)) {
    const match = new RegExp(`^${pattern}$`).exec(route);
    if (match) return answer(team, request, ...match.slice(1));
  }
  return refusal(404, `The mock does not know ${route}.`);
}

function unlessUnchanged(reply, headers) {
  if (reply.status) return reply;
  const etag = `"${createHash('sha1').update(JSON.stringify(reply)).digest('hex')}"`;
  return headers['if-none-match'] === etag
    ? { status: 304, body: '' }
    : { ...reply, headers: { ...reply.headers, etag } };
}

/**
 * Gives a committed `project` a real bare repository as its origin, and a GitHub with pull requests on loopback.
 * `around(route, answer)` may refuse a request, or act before or after it. Only the login `owner` has write access.
 * `requests` has each one with its reply. A change to `repository.full_name` is a rename.
 */
export async function withTeam(project) {
  const [origin, clone] = ['origin.git', 'colleague'].map((name) => join(project.home, name));
  await project.sh(
    `git init -q --bare ${origin} && git remote add origin ${origin} && git push -qu origin main && git clone -q ${origin} ${clone}`,
  );
  const inFolder = (cwd) => (script) =>
    execFileSync('bash', ['-euc', script], { cwd, env: project.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  let clock = Date.now();
  /** No two changes are in the same second. */
  function tick() {
    clock += 1000;
    return new Date(clock).toISOString();
  }

  const team = {
    repository: { id: 1, full_name: 'acme/shop', default_branch: 'main', permissions: { pull: true, push: true } },
    pulls: [],
    requests: [],
    workflowRuns: [],
    checksOf: () => [],
    statusesOf: () => [],
    logOf: (id) => `The log of \u001b[31mjob ${id}\u001b[0m\n`,
    change: (pull, fields) => Object.assign(pull, fields, { updated_at: tick() }),
    add(branch, fields) {
      const [number, now] = [team.pulls.length + 1, tick()];
      team.pulls.push({
        ...{
          number,
          html_url: `https://github.localhost/acme/shop/pull/${number}`,
          state: 'open',
          title: branch,
          body: null,
        },
        ...{ created_at: now, updated_at: now, merged_at: null, reviews: [], comments: [] },
        ...{ head: { ref: branch, repo: { id: 1 } }, base: { ref: 'main', repo: { id: 1 } }, ...fields },
      });
      return team.pulls.at(-1);
    },
    around: (_, answer) => answer(),
    origin: inFolder(origin),
    headOf: (branch) => team.origin(`git for-each-ref --format='%(objectname)' refs/heads/${branch}`),
    open: () => team.pulls.filter(({ state }) => state === 'open'),
    /** Runs `script` in a colleague's clone of `branch`, and pushes the result. */
    push: (branch, script) =>
      inFolder(clone)(
        `git fetch -q && git checkout -qB work origin/${branch} && ${script} && git push -qf origin work:${branch}`,
      ),
    merge(pull, how = '--no-ff') {
      team.push(
        'main',
        `git merge -q ${how} --no-commit origin/${pull.head.ref} && git commit -qm 'Merge ${pull.number}'`,
      );
      team.origin(`git update-ref refs/pull/${pull.number}/head ${pull.head.ref} && git branch -qD ${pull.head.ref}`);
      team.change(pull, { state: 'closed', merged_at: new Date().toISOString() });
    },
  };
  function answer(method, url, input) {
    if (url.host === 'logs.localhost') return { body: team.logOf(url.pathname.slice(1)) };
    const [, name, path] = /^(?:\/api\/v3)?\/(repos\/[^/]+\/[^/]+|repositories\/1)(.*)/.exec(url.pathname) ?? [];
    if (!name) return NOT_FOUND;
    if (![`repos/${team.repository.full_name}`, 'repositories/1'].includes(name))
      return {
        ...refusal(method === 'GET' ? 301 : 307, 'Moved Permanently'),
        headers: { location: `/repositories/1${path}${url.search}` },
      };
    return team.around(`${method} ${path}`, () => routed(team, `${method} ${path}`, { url, input }), url);
  }
  async function serve(method, url, input, headers) {
    const reply = unlessUnchanged(await answer(method, url, input), headers);
    team.requests.push({
      method,
      url,
      input,
      token: headers.authorization?.split(' ')[1],
      status: 200,
      ...structuredClone(reply),
    });
    return reply;
  }
  Object.assign(project.env, (await mockGitHub({ serve })).env, { GH_TOKEN: 'dummy-token' });
  return team;
}
