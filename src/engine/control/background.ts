import { closeSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { liveRun } from '../../state/lock-file.ts';
import { type StatusReport, statusOf } from '../../state/status.ts';
import { storeOf } from '../../state/store.ts';
import { LoopError } from '../../sys/errors.ts';
import { startDetached } from '../../sys/processes/detached.ts';
import { processStartTime } from '../../sys/processes/process-table.ts';
import { toJson } from '../../sys/text/json.ts';

const PATIENCE_MS = 30_000;

/** Starts `create-loop run` as a process that outlives this one, and waits until it runs, ends or refuses. */
export function runInBackground(loop: Loop, flags: string[]): Promise<StatusReport> {
  const store = storeOf(loop);
  // The bundles are all in dist/.
  const command = [fileURLToPath(new URL('cli.cjs', import.meta.url)), 'run', loop.specPath, ...flags];
  const lastRun = (): string => toJson([store.runs().at(-1), statusOf(store).last_run]);
  const before = lastRun();

  return withRunner(async ({ temp }) => {
    const errorsPath = temp.newPath('stderr-');
    const errors = openSync(errorsPath, 'w');
    const pid = await startDetached(process.execPath, command, errors).finally(() => closeSync(errors));
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
      if (liveRun(store)?.pid === pid) return statusOf(store);
      if (processStartTime(pid) !== undefined) continue;
      if (!liveRun(store) && lastRun() !== before) return statusOf(store);
      throw new LoopError(readFileSync(errorsPath, 'utf8').trim() || 'The run ended before it had started.');
    }
    throw new LoopError(`Process ${pid} is still getting ready to run. Ask for the status in a while.`);
  });
}
