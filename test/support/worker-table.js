import { beforeAll } from 'vitest';
import { FIX } from './loops.js';
import { committedLoop } from './repository.js';

/**
 * Runs one loop whose targets are the rows of a table, which costs far less than a loop for each.
 * A row is `[name, script, …]`, and its script calls `fix` to clear the target. `prepare` is run in the project first.
 * Returns a function that gives what became of a row.
 */
export function runWorkerTable(rows, { files, prepare = '', runtime, fields } = {}) {
  const ids = new Map(rows.map(([name], index) => [name, `t${String(index).padStart(2, '0')}`]));
  let project;
  let run;

  beforeAll(async () => {
    const worker = 'bash -e ~/"$LOOP_TARGET_ID"';
    project = await committedLoop([...ids.values()], { worker, max_rounds: 1, ...runtime }, { files, fields });
    for (const [name, script] of rows)
      project.write(`../home/${ids.get(name)}`, `fix() { ${FIX}; }\n${script}\ntouch "$0.done"`);
    await project.sh(prepare);
    run = await project.run();
    if (!run.report?.targets) throw new Error(run.stderr);
  }, 300_000);

  return async (name) => {
    const id = ids.get(name);
    const target = run.targets[id];
    if (!project.exists(`../home/${id}.done`))
      throw new Error(`The worker did not reach its end: ${JSON.stringify(target)}`);
    const fields =
      target.commit && (await project.sh(`git show -z --format= --name-status --no-renames ${target.commit}`));
    const changes = [...(fields ?? '').matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, path]) => `${status} ${path}`);
    return {
      ...target,
      project,
      /** What landed beside the fix itself, or why nothing did. */
      landed: target.commit ? changes.filter((change) => change !== `D todo/${id}`) : (target.reason ?? target.symptom),
      show: (path) => project.sh(`git show ${target.commit}:${path}`),
    };
  };
}
