import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const HOST = 'github.localhost';
const API = `http://api.${HOST}`;
/** Far below GitHub's, so that a handful of items takes several pages. */
const PAGE_SIZE = 2;
const EMPTY_ZIP = 'PK\x05\x06'.padEnd(22, '\0');

const RATE_LIMITED = {
  graphql: { body: { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded for user ID 1.' }] } },
  rest: { status: 403, body: { message: 'API rate limit exceeded for user ID 1.' } },
};

function page(items, cursor) {
  const end = Number(cursor ?? 0) + PAGE_SIZE;
  return {
    pageInfo: { hasNextPage: end < items.length, endCursor: String(end) },
    nodes: items.slice(end - PAGE_SIZE, end),
  };
}

function pullRequestNode({ checks, files, ...fields }, cursor) {
  const commit = { statusCheckRollup: checks.length > 0 ? { contexts: page(checks, cursor) } : null };
  return {
    ...fields,
    id: `PR_${fields.number}`,
    changedFiles: files.length,
    statusCheckRollup: { nodes: [{ commit }] },
  };
}

function issueNode({ linked, comments, ...fields }) {
  return {
    ...fields,
    __typename: 'Issue',
    comments: { totalCount: comments.length, nodes: comments },
    closedByPullRequestsReferences: { nodes: linked },
  };
}

/** By the name of the query. Replies may hold more fields than were asked for. */
const QUERIES = {
  SearchType_enumValues: () => ({ SearchType: { enumValues: [{ name: 'ISSUE' }] } }),
  PullRequest_fields: () => ({ PullRequest: { fields: [] }, StatusCheckRollupContextConnection: { fields: [] } }),
  PullRequest_fields2: () => ({ WorkflowRun: { fields: [{ name: 'event' }] } }),
  PullRequestSearch({ pulls }, { q, endCursor }) {
    const role = q.includes('assignee:') ? 'assignee' : 'author';
    const found = Object.values(pulls).filter((pull) => pull.state === 'OPEN' && pull.ours === role);
    return {
      search: {
        issueCount: found.length,
        ...page(
          found.map(({ number }) => ({ number })),
          endCursor,
        ),
      },
    };
  },
  PullRequestByNumber: ({ pulls }, { pr_number }) => ({
    repository: { pullRequest: pullRequestNode(pulls[pr_number]) },
  }),
  PullRequestStatusChecks: ({ pulls }, { id, endCursor }) => ({
    node: { statusCheckRollup: pullRequestNode(pulls[id.slice('PR_'.length)], endCursor).statusCheckRollup },
  }),
  Fork: ({ pulls }, { number }) => ({ repository: { pullRequest: pullRequestNode(pulls[number]) } }),
  LabelledIssues({ issues, labels }, { label, endCursor }) {
    const found = Object.values(issues).filter((issue) => issue.state === 'OPEN' && issue.label === label);
    return { repository: { label: labels.includes(label) ? { issues: page(found.map(issueNode), endCursor) } : null } };
  },
  IssueByNumber: ({ issues }, { number }) => ({
    repository: { hasIssuesEnabled: true, issue: issueNode(issues[number]) },
  }),
  RepositoryInfo: () => ({
    repository: { id: 'R_1', name: 'shop', owner: { login: 'acme' }, defaultBranchRef: { name: 'main' } },
  }),
  PullRequestForBranch: () => ({ repository: { pullRequests: { nodes: [] }, defaultBranchRef: { name: 'main' } } }),
  PullRequestCreate({ issues }, { input }) {
    const pullRequest = {
      url: `http://${HOST}/acme/shop/pull/90`,
      state: 'OPEN',
      isDraft: input.draft,
      changedFiles: 1,
    };
    issues[/Closes #(\d+)/.exec(input.body)?.[1]]?.linked.push(pullRequest);
    return { createPullRequest: { pullRequest } };
  },
  LinkedPullRequests: ({ issues }, { number }) => ({ repository: { issue: issueNode(issues[number]) } }),
};

/** By the path under the repository. */
const ROUTES = {
  'pulls/(\\d+)/files'({ pulls }, number, url) {
    const { nodes, pageInfo } = page(pulls[number].files, url.searchParams.get('after'));
    const link = `<${API}${url.pathname}?after=${pageInfo.endCursor}>; rel="next"`;
    return { body: nodes, headers: pageInfo.hasNextPage ? { link } : {} };
  },
  'pulls/(\\d+)': ({ pulls }, number) => ({ body: pulls[number].files.map(({ patch }) => `${patch}\n`).join('') }),
  'actions/jobs/(\\d+)': (_, id) => ({
    body: { id: Number(id), run_id: 1, name: 'test', status: 'completed', conclusion: 'failure' },
  }),
  'actions/runs/1': () => ({ body: { id: 1, workflow_id: 1, status: 'completed', conclusion: 'failure' } }),
  'actions/workflows/1': () => ({ body: { id: 1, name: 'CI' } }),
  // With no log in the run's archive, gh asks for the job's own.
  'actions/runs/1/logs': () => ({ body: EMPTY_ZIP }),
  'actions/jobs/(\\d+)/logs': (_, id) => ({ body: `The log of job ${id}\n` }),
};

/** Answers git's own protocol from the bare repository `folder`. */
function serveGit(folder, url, { method, headers }, input, response) {
  const env = {
    PATH: process.env.PATH,
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_TRANSLATED: url.pathname.replace('/acme/shop.git', folder),
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: method,
    CONTENT_TYPE: headers['content-type'],
    REMOTE_USER: 'test',
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input });
  const headEnd = stdout.indexOf('\r\n\r\n');
  response.setHeader('content-type', /Content-Type: (.*)/.exec(stdout.subarray(0, headEnd))?.[1] ?? 'text/plain');
  response.end(stdout.subarray(headEnd + 4));
}

function answer(github, url, input, { method, headers }) {
  if (url.origin !== API && !github.serve)
    return { status: 502, body: { message: `The mock does not serve ${url.origin}.` } };
  if (github.serve) return github.serve(method, url, input ? JSON.parse(input) : undefined, headers);
  const { query, variables } = url.pathname === '/graphql' ? JSON.parse(input) : {};
  const name = query ? /(?:query|mutation) (\w+)/.exec(query)?.[1] : url.pathname.replace('/repos/acme/shop/', '');
  github.onRequest?.({ name, query, variables });
  if (github.isRateLimited?.({ name, query, variables })) return RATE_LIMITED[query ? 'graphql' : 'rest'];
  if (QUERIES[name]) return { body: { data: QUERIES[name](github, variables) } };
  for (const [pattern, route] of Object.entries(ROUTES)) {
    const match = new RegExp(`^${pattern}$`).exec(name);
    if (match) return route(github, match[1], url);
  }
  return { status: 404, body: { message: `The mock does not know ${name}.` } };
}

/**
 * The repository acme/shop on loopback, until the test ends. With `env`, gh has it as its proxy for every host, so it
 * reaches nothing else. `worker` is a command that calls `onWork(id)`, which stands for what a worker does to GitHub.
 * `onRequest` sees each other request first, and `isRateLimited` picks those to refuse. `serve` answers in place of all that.
 */
export async function mockGitHub(state) {
  const github = { pulls: {}, issues: {}, labels: [], worked: [], ...state };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, API);
    const bytes = await buffer(request);
    if (url.pathname.endsWith('/git-receive-pack')) github.onPush?.();
    if (url.host === HOST && github.gitFolder) return serveGit(github.gitFolder, url, request, bytes, response);
    const input = bytes.toString();
    if (url.pathname === '/work') {
      const id = url.searchParams.get('id');
      github.worked.push({ id, evidence: input });
      github.onWork?.(id);
      return response.end();
    }
    const { status = 200, headers, body } = await answer(github, url, input, request);
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers });
    response.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const proxy = `http://127.0.0.1:${server.address().port}`;
  github.worker = `gh api "work?id=$LOOP_TARGET_ID" --input "$LOOP_EVIDENCE_FILE"`;
  /** Makes the mock the project's `origin`, with the project's branches. */
  github.host = async (project) => {
    github.gitFolder = `${project.home}/origin.git`;
    await project.sh(`git clone -q --bare . '${github.gitFolder}'
      git config --global http.proxy ${proxy}
      git remote add origin http://${HOST}/acme/shop.git`);
  };
  github.env = {
    GH_HOST: HOST,
    GH_REPO: `${HOST}/acme/shop`,
    GH_TOKEN: 'dummy',
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: '0',
    // Go's collector is a quarter of gh's start.
    GOGC: 'off',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    // An agent's mock model is reached directly.
    NO_PROXY: '127.0.0.1',
  };
  return github;
}
