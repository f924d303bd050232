import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withCommandOnPath } from './project.js';
import { withWorkflow } from './workflows.js';

/** Only the conditions that the workflow's steps have. */
function holds(condition, outcomes) {
  if (!condition) return !Object.values(outcomes).includes('failure');
  return condition.split(' && ').every((part) => {
    const [, id, operator, value] = /^steps\.(\w+)\.outcome (==|!=) '(\w+)'$/.exec(part) ?? [];
    return id ? ((outcomes[id] ?? 'skipped') === value) === (operator === '==') : part === 'always()';
  });
}

const outputIn = (file, name) => new RegExp(`^${name}=(.*)`, 'm').exec(readFileSync(file, 'utf8'))?.[1] ?? '';

/** Plays a job in a fresh clone of `origin`: its scripts for real, and each cache as a folder. The jobs of a run share `output`. */
async function playJob(project, workflow, { steps }, origin, name, output) {
  const [clone, temp] = [name, `${name}-temp`].map((folder) => join(project.tmp, folder));
  await project.sh(`git clone -q -b main ${origin} ${clone}`);
  mkdirSync(temp);
  const summary = join(temp, 'summary');
  writeFileSync(summary, '');
  const shared = { ...workflow.env, RUNNER_TEMP: temp, GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary };
  const expand = (text) =>
    ({
      '${{ github.ref }}': 'refs/heads/main',
      '${{ secrets.LOOP_TOKEN || github.token }}': 'dummy-token',
      '${{ steps.loop.outputs.exit }}': outputIn(output, 'exit'),
      '${{ needs.work.outputs.lease }}': outputIn(output, 'lease'),
    })[text] ?? text;

  const [outcomes, failed] = [{}, []];
  let said = '';
  for (const { run, uses = '', with: inputs, ...step } of steps) {
    if (!holds(step.if, outcomes)) continue;
    const cache = join(project.tmp, inputs?.key?.includes('handover') ? 'handover' : 'cache');
    if (uses.includes('cache/save@')) rmSync(cache, { recursive: true, force: true });
    const [from, to] = uses.includes('/restore@') ? [cache, clone] : [clone, cache];
    for (const path of uses.includes('cache/') ? inputs.path.trim().split('\n') : []) {
      if (existsSync(join(from, path))) cpSync(join(from, path), join(to, path), { recursive: true, force: true });
    }
    if (!run) continue;
    const env = Object.fromEntries(
      Object.entries({ ...shared, ...step.env }).map(([key, text]) => [key, expand(text)]),
    );
    // Into a file, so that a step ends with its shell, as on a runner.
    const log = join(temp, 'log');
    const result = await project.exec('bash', ['-ec', `exec >${log} 2>&1\n${run}`], { cwd: clone, env });
    outcomes[step.id ?? step.name ?? run] = result.failed ? 'failure' : 'success';
    if (result.failed) failed.push(step.name ?? run);
    said += readFileSync(log, 'utf8');
  }
  return { failed, said, summary: readFileSync(summary, 'utf8') };
}

/** `betweenJobs` stands for what people do while it runs. */
async function playRun(project, workflow, origin, name, betweenJobs) {
  const output = join(project.tmp, `${name}-output`);
  writeFileSync(output, '');
  const jobs = [await playJob(project, workflow, workflow.jobs.work, origin, name, output)];
  await betweenJobs?.();
  if (outputIn(output, 'key'))
    jobs.push(await playJob(project, workflow, workflow.jobs.push, origin, `${name}-push`, output));
  const all = (field) => jobs.flatMap((job) => job[field]);
  return {
    failed: all('failed'),
    said: all('said').join(''),
    summary: all('summary').join(''),
    cache: join(project.tmp, 'cache'),
  };
}

/** A committed loop with its workflow. `addOrigin` returns the address of its remote. */
export async function withRunner(loop, addOrigin = bareCopy) {
  const { project, workflow } = await withWorkflow(loop);
  withCommandOnPath(project);
  await project.sh('git add -A && git commit -qm start');
  const origin = await addOrigin(project);
  let runs = 0;
  return { project, play: (betweenJobs) => playRun(project, workflow, origin, `run-${++runs}`, betweenJobs) };
}

async function bareCopy(project) {
  await project.sh('git clone -q --bare . ~/origin');
  return '~/origin';
}
