import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { mockGitHub } from './mock-github.js';

const PAGE_SIZE = 4;
const REPO = { id: 1, full_name: 'acme/shop', default_branch: 'main', permissions: { pull: true, push: true } };

function paged(url, items, wrap = (page) => page) {
  const end = Number(url.searchParams.get('page') ?? 1) * PAGE_SIZE;
  return {
    body: wrap(items.slice(end - PAGE_SIZE, end)),
    headers: end < items.length ? { link: '<next>; rel="next"' } : {},
  };
}

/** By method and path under the repository. */
const ROUTES = {
  'GET ': () => ({ body: REPO }),
  'GET /pulls': ({ pulls }, { url }) => paged(url, pulls),
  'POST /pulls'(team, { input: { head, base, title, body } }) {
    if (!team.headOf(head) || team.pulls.some((pull) => pull.head.ref === head && pull.state === 'open'))
      return { status: 422, body: { message: 'Validation Failed' } };
    const number = team.pulls.length + 1;
    const pull = {
      number,
      html_url: `https://github.localhost/acme/shop/pull/${number}`,
      state: 'open',
      merged_at: null,
      title,
      body,
    };
    team.pulls.push({ ...pull, head: { ref: head, repo: REPO }, base: { ref: base, repo: REPO }, reviews: [] });
    return { status: 201, body: pull };
  },
  'PATCH /pulls/(\\d+)': ({ pulls }, { input }, number) => ({ body: Object.assign(pulls[number - 1], input) }),
  'GET /commits/(\\w+)/check-runs': ({ checksOf }, { url }, commit) =>
    paged(url, checksOf(commit), (check_runs) => ({ check_runs })),
  'GET /commits/(\\w+)/status': () => ({ body: { statuses: [] } }),
  'GET /actions/jobs/(\\d+)/logs': (_, __, id) => ({
    body: `The log of \u001b[31mjob ${id}\u001b[0m\n`,
    headers: { 'content-type': 'text/plain' },
  }),
  'GET /pulls/(\\d+)/reviews': ({ pulls }, { url }, number) => paged(url, pulls[number - 1].reviews),
  'GET /pulls/(\\d+)/reviews/(\\d+)/comments': ({ pulls }, { url }, number, id) =>
    paged(url, pulls[number - 1].reviews.find((review) => review.id === Number(id)).comments ?? []),
  'GET /collaborators/(.+)/permission': (_, __, login) => ({
    body: { permission: login === 'owner' ? 'write' : 'read' },
  }),
};

/**
 * Gives a committed `project` a real bare repository as its origin, and a GitHub with pull requests on loopback.
 * `around(route, answer)` may refuse a request, or act before or after it. Only the login `owner` has write access.
 */
export async function withTeam(project) {
  const [origin, clone] = ['origin.git', 'colleague'].map((name) => join(project.home, name));
  await project.sh(
    `git init -q --bare ${origin} && git remote add origin ${origin} && git push -qu origin main && git clone -q ${origin} ${clone}`,
  );
  const inFolder = (cwd) => (script) =>
    execFileSync('bash', ['-euc', script], { cwd, env: project.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  const team = {
    pulls: [],
    checksOf: () => [],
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
      team.origin(`git branch -qD ${pull.head.ref}`);
      Object.assign(pull, { state: 'closed', merged_at: new Date().toISOString() });
    },
  };
  function serve(method, url, input) {
    const request = `${method} ${url.pathname.replace('/repos/acme/shop', '')}`;
    return team.around(request, () => {
      for (const [pattern, route] of Object.entries(ROUTES)) {
        const match = new RegExp(`^${pattern}$`).exec(request);
        if (match) return route(team, { url, input }, ...match.slice(1));
      }
      return { status: 404, body: { message: `The mock does not know ${request}.` } };
    });
  }
  Object.assign(project.env, (await mockGitHub({ serve })).env, { GH_TOKEN: 'dummy-token' });
  return team;
}
