import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withRunner } from '../../support/actions-runner.js';
import { FIX } from '../../support/loops.js';
import { withTeam } from '../../support/team.js';
import { LOOPS, withWorkflow } from '../../support/workflows.js';

const REFUSE = `printf '#!/bin/sh\\nexit 1\\n' >hooks/pre-receive && chmod +x hooks/pre-receive`;
const withWorker = ({ answers, files }, worker) => ({ files, answers: { runtime: { ...answers.runtime, worker } } });

test('by default it installs a tarball that it has written, and never a name', async () => {
  const { project, workflow } = await withWorkflow(LOOPS.plain);
  const installs = workflow.jobs.work.steps.flatMap(({ run }) => (run?.includes('npm install') ? run : []));
  expect(installs).toEqual(['npm install -g ./.github/create-loop.tgz']);
  await project.sh('tar xzf .github/create-loop.tgz -C ~');
  expect(await project.sh('node ~/package/dist/cli.cjs presets')).toContain('ruff');
});

test('after a refused push nothing counts, and the next run does the work with no relapse', async () => {
  const { project, play } = await withRunner(LOOPS.worktree);
  await project.sh(`cd ~/origin && ${REFUSE}`);
  const refused = await play();
  expect(refused.failed).toEqual(['Push the verified commits']);
  expect(refused.summary).toMatch(/^\*\*The push was refused/m);
  expect(existsSync(refused.cache)).toBe(false);

  await project.sh('rm ~/origin/hooks/pre-receive');
  const { cache } = await play();
  expect(await project.sh(`jq -r 'select(.target == "a").outcome' ${cache}/.loop/todo/ledger.jsonl`)).toBe('resolved');
});

test('when only the shell is signalled, the run has stopped before anything is pushed or saved', async () => {
  const killShell = 'run=$(cat "$RUNNER_TEMP/loop.pid"); kill $(ps -o ppid= -p $run); sleep 100';
  const { project, play } = await withRunner(withWorker(LOOPS.worktree, killShell));
  const { failed, cache } = await play();
  expect(failed).toEqual(['Run the loop']);
  expect(await project.sh(`tail -qn 1 ${cache}/.loop/todo/runs/*/journal.jsonl`)).toContain('"run_suspended"');
});

test("to: branch pushes the loop's branch alone, and carries it over to a base that has moved", async () => {
  const { project, play } = await withRunner(LOOPS.branch);
  const subjects = (branch) => project.sh(`git -C ~/origin log --format=%s ${branch}`);
  expect((await play()).failed).toEqual([]);
  expect([await subjects('main'), await subjects('loop/todo')]).toEqual(['start', 'todo: fix a\nstart']);

  await project.sh('touch todo/b && git add todo && git commit -qm more && git push -q ~/origin main');
  expect((await play()).failed).toEqual([]);
  expect(await subjects('loop/todo')).toBe('todo: fix b\ntodo: fix a\nmore\nstart');

  await project.sh('touch todo/c && git add todo && git commit -qm again && git push -q ~/origin main');
  const { failed } = await play(() => project.sh('git push -qf ~/origin main:loop/todo'));
  expect([failed, await subjects('loop/todo')]).toEqual([['Push the verified commits'], 'again\nmore\nstart']);
});

test('to: pull_requests keeps the token from the worker, and a change that could not be pushed for the next job', async () => {
  let team;
  const loop = withWorker(LOOPS.pullRequests, `echo "token=$GH_TOKEN" >>~/../attempts; ${FIX}`);
  const { project, play } = await withRunner(loop, async (committed) => {
    team = await withTeam(committed);
    return join(committed.home, 'origin.git');
  });
  team.origin(REFUSE);
  expect((await play()).failed).toEqual(['Say how it ended']);
  team.origin('rm hooks/pre-receive');
  expect((await play()).failed).toEqual([]);
  expect(team.open().map(({ title }) => title)).toEqual(['todo: fix a']);
  expect(await project.sh('cat ../attempts')).toBe('token=');
});
