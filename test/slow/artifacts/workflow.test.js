import { expect, test } from 'vitest';
import { withRunner } from '../../support/actions-runner.js';
import { FIX } from '../../support/loops.js';
import { createProject } from '../../support/project.js';
import { LOOPS, WORKFLOW, withWorkflow } from '../../support/workflows.js';

const stepNamed = (job, name) => job.steps.find((step) => step.name === name);

test('a loop that only looks gets a schedule, a manual trigger, one run at a time, and no write permission', async () => {
  const { workflow } = await withWorkflow(LOOPS.diagnostic);
  expect(Object.keys(workflow.on)).toEqual(['schedule', 'workflow_dispatch']);
  expect(workflow.concurrency).toEqual({ group: 'todo-loop', 'cancel-in-progress': false });
  expect(Object.keys(workflow.jobs)).toEqual(['look']);
  expect(new Set(Object.values(workflow.jobs.look.permissions))).toEqual(new Set(['read']));
  expect(workflow.jobs.look.permissions).toMatchObject({ 'pull-requests': 'read', packages: 'read' });
});

test('under choose_each_run, only the job that a person asks for may write, or gets the agent and its key', async () => {
  const { workflow, said } = await withWorkflow(LOOPS.agent);
  const { look, work } = workflow.jobs;
  expect([look.permissions.contents, work.permissions.contents]).toEqual(['read', 'write']);
  expect(work.if).toBe("inputs.write_mode == 'worker_owned_writes'");
  expect(JSON.stringify(look)).not.toMatch(/secrets\.|claude|"write"/);
  expect(stepNamed(work, 'Run the loop').env.ANTHROPIC_API_KEY).toBe('${{ secrets.ANTHROPIC_API_KEY }}');
  expect(work.steps.map(({ run }) => run)).toEqual(
    expect.arrayContaining(['npm ci', expect.stringContaining('claude-code')]),
  );
  expect(said).toMatch(/gh secret set ANTHROPIC_API_KEY.*lost when the job ends/s);
});

test("every rung's agent is installed and gets its key, once", async () => {
  const workers = [
    { worker: 'true', batch: 'all' },
    { agent: 'codex', batch: 5 },
    { agent: 'claude' },
    { agent: 'codex' },
  ];
  const { work } = (await withWorkflow({ answers: { runtime: { workers } } })).workflow.jobs;
  expect(JSON.stringify(work).match(/@openai\/codex|claude-code/g)).toEqual(['@openai/codex', 'claude-code']);
  expect(Object.keys(stepNamed(work, 'Run the loop').env)).toEqual(['CODEX_API_KEY', 'ANTHROPIC_API_KEY']);
});

test('a project that depends on create-loop runs its own copy', async () => {
  const { workflow } = await withWorkflow(LOOPS.dependent);
  expect(workflow.jobs.look.steps[2].run).toBe('npm ci\necho "$PWD/node_modules/.bin" >>"$GITHUB_PATH"');
});

test("users' text is neither YAML nor an expression there", async () => {
  const { workflow } = await withWorkflow(LOOPS.hostile);
  const { work } = workflow.jobs;
  expect(work.steps.map(({ run }) => run)).toContain('echo "a: #b"\n# ${{ \'${{\' }} secrets.X }}');
  expect(stepNamed(work, 'Run the loop').env).toEqual({ KEY: '${{ secrets.KEY }}' });
  expect(stepNamed(work, 'Save the ledger').with.path).toContain('state/[[]a].jsonl');
});

test('render and render --check cover it, and a hand edit survives', async () => {
  const { project } = await withWorkflow(LOOPS.plain);
  project.write('loops/todo.loop.yaml', `${project.read('loops/todo.loop.yaml')}workflow:\n  schedule: 5 4 * * *\n`);
  expect(await project.cli(['render', '--check'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('+    - cron: "5 4 * * *"'),
  });
  await project.sh('rm .github/create-loop.tgz');
  expect((await project.cli(['render'])).stderr).toContain('create-loop.tgz, which is missing');
  expect((await project.cli(['render', '--check'])).stdout).toContain(`${WORKFLOW} match`);
  project.write(WORKFLOW, project.read(WORKFLOW).replace('node-version: lts/*', 'node-version: 24'));
  expect([(await project.cli(['render'])).exitCode, (await project.cli(['workflow'])).exitCode]).toEqual([2, 2]);
  expect(project.read(WORKFLOW)).toContain('node-version: 24');
});

test.each([
  [{}, 'needs a worker'],
  [{ runtime: { worker: FIX, state_file: '/var/ledger.jsonl' } }, 'runtime.state_file is not a relative path'],
  [{ workflow: { schedule: 'daily' } }, 'five cron fields'],
])('%j is refused', async (answers, words) => {
  const project = createProject();
  project.writeSpec(answers);
  expect(await project.cli(['workflow'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(words) });
  expect(project.exists('.github')).toBe(false);
});

test('only the step or the process that pushes gets the token, and a sandbox gets its user namespaces', async () => {
  const holders = ({ steps }) => steps.filter((step) => /github\.token/.test(JSON.stringify(step))).map(({ id }) => id);
  const { work, push } = (await withWorkflow(LOOPS.sandboxed)).workflow.jobs;
  expect([holders(work), holders(push).length, work.steps[0].with['persist-credentials']]).toEqual([[], 1, false]);
  expect(JSON.stringify(work)).toContain('apparmor_restrict_unprivileged_userns=0');

  const { workflow, said } = await withWorkflow(LOOPS.pullRequests);
  expect(holders(workflow.jobs.work)).toEqual(['loop']);
  expect(workflow.jobs.work.permissions).toMatchObject({ 'pull-requests': 'write', checks: 'read' });
  expect(said).toContain('Allow GitHub Actions to create and approve pull requests');
});

test("a weekly loop that calls gh gets a token that cannot push, the project's Node, and a job that keeps its ledger", async () => {
  const { on, jobs } = (await withWorkflow(LOOPS.weekly)).workflow;
  expect(stepNamed(jobs.work, 'Run the loop').env).toEqual({ GH_TOKEN: '${{ github.token }}' });
  expect(Object.keys(jobs).filter((id) => jobs[id].permissions?.contents === 'write')).toEqual(['push']);
  expect(jobs.work.steps.flatMap(({ uses, with: inputs }) => (uses?.includes('setup-node') ? inputs : []))).toEqual([
    { 'node-version': 'lts/*' },
    { 'node-version-file': '.nvmrc' },
  ]);
  const { cron } = on.schedule[1];
  expect(jobs['keep-ledger'].if).toBe(`github.event.schedule == '${cron}'`);
  expect(jobs.look.if).toContain(`github.event.schedule != '${cron}' && `);
  expect(jobs['keep-ledger'].steps[0].with.path).toBe(stepNamed(jobs.push, 'Save the ledger').with.path);
});

test('it says that @me is not the user', async () => {
  const answers = { ...LOOPS.diagnostic.answers, target_discovery_command: 'gh pr list --author @me --json number' };
  expect((await withWorkflow({ answers })).said).toContain('@me is github-actions[bot]');
});

test('its scripts push verified commits, carry the count from run to run, and make exit 3 visible', async () => {
  const { project, play } = await withRunner(LOOPS.worktree);
  expect(await play()).toMatchObject({ failed: [], said: expect.stringMatching(/^::notice /m) });
  expect(await project.sh('git -C ~/origin log -1 --format="%an: %s"')).toBe('github-actions[bot]: todo: fix a');
  expect(await play()).toMatchObject({
    failed: ['Say how it ended'],
    said: expect.stringMatching(/^::error title=A person is needed/m),
    summary: expect.stringContaining('create-loop reset'),
  });
});
