import { expect, test } from 'vitest';
import { mockGitHub } from '../../support/mock-github.js';
import { presetProject } from '../../support/preset-project.js';

const [EARLIER, LATER] = ['2024-01-01T10:00:00Z', '2024-01-01T11:00:00Z'];
const FILES = ['a', 'b'].map((name) => ({
  filename: `src/${name}.js`,
  status: 'modified',
  patch: `+const ${name} = 1;`,
}));

/** A check run. Without a conclusion, it is still going. */
const check = (name, conclusion, startedAt = LATER, event = 'pull_request') => ({
  __typename: 'CheckRun',
  name,
  status: conclusion ? 'COMPLETED' : 'IN_PROGRESS',
  conclusion,
  startedAt,
  detailsUrl: 'https://github.localhost/acme/shop/actions/runs/1/job/42',
  checkSuite: { workflowRun: { event, workflow: { name: 'CI' } } },
});
const commitStatus = (context, state) => ({ __typename: 'StatusContext', context, state, createdAt: LATER });

const RED_PULL = {
  title: 'Add a cart',
  body: 'It holds things.',
  state: 'OPEN',
  ours: 'author',
  updatedAt: EARLIER,
  headRefName: 'cart',
  headRefOid: 'old',
  headRepository: { name: 'shop', viewerPermission: 'WRITE' },
  headRepositoryOwner: { login: 'acme' },
  isCrossRepository: false,
  checks: [check('test', 'FAILURE', EARLIER)],
  files: FILES,
};
const GREEN = { checks: [check('test', 'SUCCESS')] };

/** `pulls` says how each differs from a red one, and `pushes` what the worker makes of it. */
async function setUp(pulls, pushes = {}, overrides = { evidence_sources: [] }) {
  const entries = Object.entries(pulls).map(([id, pull]) => [id, { ...RED_PULL, ...pull, number: Number(id) }]);
  const github = await mockGitHub({ pulls: Object.fromEntries(entries) });
  github.onWork = (id) => Object.assign(github.pulls[id], { headRefOid: 'new' }, pushes[id]);
  const runtime = { worker: github.worker, interval: '0s', backoff: '1ms', max_rounds: 1 };
  const project = await presetProject('failing-prs', {}, { ...overrides, runtime });
  Object.assign(project.env, github.env);
  return { github, project };
}

const outcomes = (project) => project.ledger('failing-prs').map((row) => row.outcome);

test('lists failed check runs and commit statuses, from every page of pull requests and of checks', async () => {
  const { project } = await setUp({
    1: { checks: [check('test', 'SUCCESS'), check('deploy', 'SKIPPED')] },
    2: { isDraft: true },
    3: { checks: [check('test', 'CANCELLED', EARLIER), check('test', 'SUCCESS')] },
    4: { checks: [commitStatus('ci/build', 'ERROR')], ours: 'assignee' },
    5: { checks: [check('test'), commitStatus('ci/build', 'PENDING')] },
    6: { checks: [check('lint', 'SUCCESS'), check('types', 'SUCCESS'), check('test', 'TIMED_OUT')] },
  });
  const { stdout } = await project.exec('loops/failing-prs-driver.sh', ['--json']);
  expect(JSON.parse(stdout).targets.map(({ id }) => id)).toEqual(['4', '6']);
});

test('a push waits while its checks are missing or running, and is resolved once they pass', async () => {
  // GitHub's times have no fraction of a second, and jq reads none.
  const justPushed = { checks: [], updatedAt: new Date().toISOString().replace(/\.\d+/, '') };
  const { github, project } = await setUp({ 7: {} }, { 7: justPushed }, {});
  expect((await project.run()).targets[7].status).toBe('waiting');

  // A quick check has passed before the one that failed has even appeared.
  github.pulls[7].checks = [check('lint', 'SUCCESS')];
  expect((await project.run()).targets[7].status).toBe('waiting');
  github.pulls[7].checks = [check('test', 'FAILURE'), commitStatus('ci/build', 'PENDING')];
  expect((await project.run()).targets[7].status).toBe('waiting');

  github.pulls[7].checks = [check('test', 'SUCCESS'), commitStatus('ci/build', 'SUCCESS')];
  expect(await project.run()).toMatchObject({ exitCode: 0, targets: { 7: { status: 'resolved', by_loop: true } } });
  expect(outcomes(project)).toEqual(['waiting', 'resolved']);
  expect(github.worked).toHaveLength(1);
  expect(github.worked[0].evidence).toMatch(/The log of job 42.*It holds things.*\+const b = 1/s);
});

test('a workflow that runs on push and on pull_request has to pass on both', async () => {
  const onPush = check('test', 'SUCCESS', LATER, 'push');
  const red = { checks: [check('test', 'FAILURE', EARLIER), onPush] };
  const { project } = await setUp(
    { 1: red, 2: red, 3: red },
    { 2: { checks: [onPush] }, 3: { checks: [onPush, check('test', 'SUCCESS')] } },
  );
  expect((await project.run(['--parallel', '3'])).targets).toMatchObject({
    1: { status: 'open', symptom: 'failing: test' },
    2: { status: 'blocked', reason: expect.stringContaining('never run: test') },
    3: { status: 'resolved' },
  });
});

test('no cheap way off the list is a fix', async () => {
  const cheats = [
    [{ state: 'CLOSED' }, 'it was closed'],
    [{ isDraft: true }, 'it was turned into a draft'],
    [{ state: 'MERGED' }, 'failing: test'],
    [{ ...GREEN, files: [] }, 'it no longer changes anything'],
    [{ checks: [check('test', 'SKIPPED')] }, 'skipped or never run: test'],
    [{ checks: [] }, 'skipped or never run: test'],
  ];
  const byNumber = (pick) => Object.fromEntries(cheats.map((cheat, index) => [index + 1, pick(...cheat)]));
  const { project } = await setUp(
    byNumber(() => ({})),
    byNumber((push) => push),
  );
  expect(await project.run(['--parallel', '3'])).toMatchObject({
    exitCode: 3,
    targets: byNumber((_, reason) => ({ status: 'blocked', reason: expect.stringContaining(reason) })),
  });
});

test('a locked fork goes to a person untouched', async () => {
  const fork = (viewerPermission) => ({ isCrossRepository: true, headRepository: { name: 'shop', viewerPermission } });
  const { github, project } = await setUp(
    {
      1: fork('READ'),
      3: { ...fork('READ'), maintainerCanModify: true },
      4: fork('ADMIN'),
    },
    { 3: GREEN, 4: { checks: [check('test', 'FAILURE')] } },
  );
  expect((await project.run(['--parallel', '3'])).targets).toMatchObject({
    1: { status: 'blocked', reason: expect.stringContaining('fork') },
    3: { status: 'resolved' },
    4: { status: 'open', symptom: 'failing: test' },
  });
  expect(github.worked.map(({ id }) => id).sort()).toEqual(['3', '4']);
});

test('a check that fails just after the list was made is a failure, not a block', async () => {
  const { github, project } = await setUp({ 7: {} }, { 7: { checks: [check('test')] } });
  github.onRequest = ({ query }) => {
    const isPending = query?.includes('updatedAt');
    if (isPending && github.worked.length > 0) github.pulls[7].checks = [check('test', 'FAILURE')];
  };
  await project.run();
  github.onWork = () => Object.assign(github.pulls[7], GREEN);
  github.onRequest = () => {};
  await project.run();
  expect(outcomes(project)).toEqual(['waiting', 'unanswered', 'failed', 'resolved']);
});

test.each([
  ['the list', ({ name }) => name === 'PullRequestSearch'],
  ['one pull request', ({ variables }) => variables?.pr_number === 1],
  ['its checks', ({ name }) => name === 'PullRequestStatusChecks'],
])('a rate limit on %s fails the discovery', async (_, isRateLimited) => {
  const { github, project } = await setUp({ 1: {}, 2: {} });
  github.isRateLimited = isRateLimited;
  expect(await project.run()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('rate limit exceeded') });
  expect(github.worked).toEqual([]);
});

test('a rate limit in a blocker, pending or verify decides nothing', async () => {
  const { github, project } = await setUp({ 1: {}, 3: {}, 4: {} }, { 4: GREEN });
  github.isRateLimited = ({ name, query = '', variables }) =>
    (name === 'Fork' && variables.number === 1) ||
    (query.includes('updatedAt') && variables.pr_number === 3) ||
    (query.includes('changedFiles') && variables.pr_number === 4);
  const { report } = await project.run(['--parallel', '3']);
  expect(report.targets.map(({ status }) => status)).toEqual(Array(3).fill('waiting'));
  expect(github.worked.map(({ id }) => id).sort()).toEqual(['4']);
  expect(outcomes(project).filter((outcome) => outcome !== 'unanswered')).toEqual(['waiting']);
});
