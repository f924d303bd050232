import { expect, test } from 'vitest';
import { settingsFor } from '../../../src/engine/settings.ts';
import { Workplaces } from '../../../src/engine/workplaces.ts';
import { CommandRunner } from '../../../src/spec/commands/runner.ts';
import { loadLoop } from '../../../src/spec/loop.ts';
import { hash } from '../../../src/work/steps/fingerprint.ts';
import { ActivityExecutor, ActivityReport } from '../../../src/work/temporal/activity-executor.ts';
import { activityInputFor, planHashes } from '../../../src/work/temporal/messages.ts';
import { unpackPatch } from '../../../src/work/temporal/patch.ts';
import { loadPlan } from '../../../src/work/workers/plan.ts';
import { createProject } from '../../support/project.js';

const { signal } = new AbortController();

/** A Temporal worker without its server. It answers the message that a run would send. */
async function workerIn(project, { onTestFinished }) {
  const plan = await loadPlan(loadLoop(project.path('loops/todo.loop.yaml')));
  const runner = new CommandRunner();
  onTestFinished(() => runner.close());
  const settings = settingsFor(plan.loop, {});
  const workplaces = new Workplaces({ plan, settings, choice: { warn() {} }, runner, queue: 'queue', signal });
  await workplaces.requireReady();
  const executor = new ActivityExecutor(plan, runner, (demand) => workplaces.for(demand));
  const job = { key: 'run/1', cwd: '/run', round: 1, number: 1, writeMode: 'worker_owned_writes', evidence: '' };
  return async ({ repository, base }) => {
    const attempt = { ...job, target: { id: 'a', record: 'a' }, waived: [], base };
    const input = await activityInputFor(attempt, { plan: planHashes(plan), repository });
    return executor.execute(input, new ActivityReport('worker'), signal);
  };
}

test('a worker serves the repositories that its own command prints, and no other', async (context) => {
  const project = createProject();
  const jobs = {};
  for (const name of ['api', 'shop']) {
    const base =
      await project.sh(`git init -q ${name}; cd ${name}; echo ${name} >name; git add name; git commit -qm start
      commit=$(git rev-parse HEAD); git update-ref refs/create-loop/todo/${hash('queue')}/$commit HEAD; echo $commit`);
    jobs[name] = { repository: project.path(name), base };
  }
  project.write('list', `file://${project.path('api')}\n`);
  const runtime = { repositories: 'cat list', land: { to: 'pull_requests' }, sandbox: 'none', worker: 'cp name made' };
  project.writeSpec({ version: 2, runtime });
  const answer = await workerIn(project, context);
  const patchFor = async (job) => String(await unpackPatch((await answer(job)).edits.patch));

  expect(await patchFor(jobs.api)).toMatch(/\+\+\+ b\/made\n.*\n\+api\n/);
  for (const job of [jobs.shop, { base: jobs.api.base }])
    expect((await answer(job)).work.halt.message).toContain('its runtime.repositories does not print');
  project.write('list', `file://${project.path('shop')}\n`);
  expect(await patchFor(jobs.shop)).toContain('\n+shop\n');
  // Without a base, it would work in place.
  expect((await answer({ repository: jobs.api.repository })).work.halt.message).toContain('isolation: worktree');
  expect(project.exists('.loop/todo/repositories')).toBe(false);
});
