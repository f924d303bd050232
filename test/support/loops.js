import { spawnSync } from 'node:child_process';
import { createProject } from './project.js';

export const FIX = 'rm "todo/$LOOP_TARGET_ID"';
export const NOTE = 'echo "$LOOP_TARGET_ID" >>attempts';

/** A worker's words for reporting `result`. */
export const report = (result) => `echo '${JSON.stringify(result)}' >"$LOOP_RESULT_FILE"`;

/** A project whose `todo` loop has a file for each of `ids`. */
export function todoLoop(ids, runtime = {}, fields = {}) {
  const project = createProject({ 'todo/.keep': '', ...Object.fromEntries(ids.map((id) => [`todo/${id}`, ''])) });
  project.configure = (moreRuntime = {}, moreFields = {}) => {
    const given = { backoff: '1ms', ...runtime, ...moreRuntime };
    // FIX deletes a file, which the guards would refuse. A test gets the default ones with `guards: undefined`.
    const guards = given.isolation === 'worktree' ? [] : undefined;
    return project.writeSpec({ ...fields, ...moreFields, runtime: { guards, ...given } });
  };
  project.configure();

  /** `run --json`, with the report parsed and its targets by id. */
  project.run = async (args = [], options = {}) => {
    const result = await project.cli(['run', '--json', ...args], options);
    const parsed = result.stdout ? JSON.parse(result.stdout) : undefined;
    const targets = Object.fromEntries((parsed?.targets ?? []).map((target) => [target.id, target]));
    return { exitCode: result.exitCode, stderr: result.stderr, report: parsed, targets };
  };
  project.outcomes = (id) => project.ledger().flatMap((row) => (row.target === id ? row.outcome : []));
  return project;
}

/** A zombie has ended, whether or not anything has collected it. */
export function isRunning(pid) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}
