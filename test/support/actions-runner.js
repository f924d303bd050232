import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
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

/** Plays the job in a fresh clone of `origin`: its scripts for real, and its cache as a folder. */
async function playJob(project, workflow, origin, name) {
  const [clone, temp, cache] = [name, `${name}-temp`, 'cache'].map((folder) => join(project.tmp, folder));
  await project.sh(`git clone -q -b main ${origin} ${clone}`);
  mkdirSync(temp);
  const [output, summary] = ['output', 'summary'].map((file) => join(temp, file));
  for (const file of [output, summary]) writeFileSync(file, '');
  const shared = { ...workflow.env, RUNNER_TEMP: temp, GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary };
  const expand = (text) =>
    ({
      '${{ github.ref }}': 'refs/heads/main',
      '${{ secrets.LOOP_TOKEN || github.token }}': 'dummy-token',
      '${{ steps.loop.outputs.exit }}': /exit=(\d+)/.exec(readFileSync(output, 'utf8'))?.[1],
    })[text] ?? text;

  const [outcomes, failed] = [{}, []];
  let said = '';
  for (const { run, uses = '', with: inputs, ...step } of workflow.jobs.work.steps) {
    if (!holds(step.if, outcomes)) continue;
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
  return { failed, said, summary: readFileSync(summary, 'utf8'), cache, clone };
}

/** A committed loop with its workflow. `addOrigin` returns the address of its remote. */
export async function withRunner(loop, addOrigin = bareCopy) {
  const { project, workflow } = await withWorkflow(loop);
  withCommandOnPath(project);
  await project.sh('git add -A && git commit -qm start');
  const origin = await addOrigin(project);
  let jobs = 0;
  return { project, play: () => playJob(project, workflow, origin, `job-${++jobs}`) };
}

async function bareCopy(project) {
  await project.sh('git clone -q --bare . ~/origin');
  return '~/origin';
}
