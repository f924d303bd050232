import { expect, test } from 'vitest';
import { mockGitHub } from '../../support/mock-github.js';
import { presetProject } from '../../support/preset-project.js';

const ISSUE = { title: 'The cart forgets', body: 'It is empty after a reload.', state: 'OPEN', label: 'autofix' };

const pull = (fields) => ({ url: 'pull/90', state: 'OPEN', isDraft: false, changedFiles: 1, ...fields });
const CLOSED = { state: 'CLOSED', stateReason: 'COMPLETED' };

/** `issues` says how each differs from a plain one, and `changes` what the worker makes of it. */
async function setUp(issues, changes = {}) {
  const entries = Object.entries(issues).map(([id, issue]) => [
    id,
    { ...ISSUE, linked: [], comments: [], ...issue, number: Number(id) },
  ]);
  const github = await mockGitHub({ labels: ['autofix'], issues: Object.fromEntries(entries) });
  github.onWork = (id) => Object.assign(github.issues[id], changes[id]);
  const runtime = { worker: github.worker, interval: '0s', backoff: '1ms', max_rounds: 1, parallel: 3 };
  const project = await presetProject('labelled-issues', {}, { runtime });
  Object.assign(project.env, github.env);
  return { github, project };
}

test('a linked pull request resolves an issue, on whichever page it is', async () => {
  const { github, project } = await setUp(
    { 1: { linked: [pull()] }, 2: { label: 'bug' }, 3: { linked: [pull({ state: 'CLOSED' })] }, 4: {} },
    { 3: { linked: [pull()] }, 4: { ...CLOSED, linked: [pull({ state: 'MERGED' })] } },
  );
  const { exitCode, report } = await project.run();
  expect(exitCode).toBe(0);
  expect(report.targets).toMatchObject(['3', '4'].map((id) => ({ id, status: 'resolved', by_loop: true })));
  expect(github.worked[0].evidence).toContain('It is empty after a reload.');
});

test('no cheap way off the list is a fix', async () => {
  const { project } = await setUp(
    { 1: {}, 2: {}, 3: {}, 4: { linked: [pull({ state: 'MERGED' })] }, 5: {}, 6: {} },
    {
      1: { label: undefined },
      2: { ...CLOSED, stateReason: 'NOT_PLANNED' },
      3: CLOSED,
      4: CLOSED,
      5: { linked: [pull({ isDraft: true })] },
      6: { linked: [pull({ changedFiles: 0 })] },
    },
  );
  const blocked = (reason) => ({ status: 'blocked', reason: expect.stringContaining(reason) });
  const failed = { status: 'open', symptom: 'no pull request that is ready for review closes it' };
  expect((await project.run()).targets).toMatchObject({
    1: blocked(failed.symptom),
    2: blocked('closed as not planned'),
    3: blocked('closed with no merged pull request'),
    4: blocked('closed with no merged pull request'),
    5: failed,
    6: failed,
  });
});

test('a comment gives a blocked issue a new start', async () => {
  const { github, project } = await setUp({ 1: {} }, { 1: { linked: [pull()] } });
  const askPerson = `echo '{"outcome": "blocked", "reason": "Which cart?"}' >"$LOOP_RESULT_FILE"`;
  expect((await project.run(['--worker', askPerson])).exitCode).toBe(3);
  github.issues[1].comments.push({ author: { login: 'reporter' }, body: 'The guest cart.' });
  expect((await project.run()).targets[1].status).toBe('resolved');
  expect(github.worked[0].evidence).toContain('reporter wrote:\nThe guest cart.');
});

test('a rate limit in verify leaves the verdict to the next run', async () => {
  const { github, project } = await setUp({ 1: {} }, { 1: { linked: [pull()] } });
  github.isRateLimited = ({ name }) => name === 'LinkedPullRequests';
  expect(await project.run()).toMatchObject({ exitCode: 4, targets: { 1: { status: 'waiting' } } });
  github.isRateLimited = undefined;
  expect(await project.run()).toMatchObject({ exitCode: 0, targets: { 1: { status: 'resolved', attempts: 0 } } });
});

test.each([
  ['rate limit exceeded', { isRateLimited: ({ variables }) => variables.endCursor !== undefined }],
  ['no such label', { labels: [] }],
])('discovery fails with "%s"', async (message, state) => {
  const { github, project } = await setUp({ 1: {}, 2: {}, 3: {} });
  Object.assign(github, state);
  expect(await project.run()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(github.worked).toEqual([]);
});
