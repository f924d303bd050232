import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '../shell/command.ts';
import { Tail } from '../shell/tail.ts';
import { DESK_PREFIX, RESULT_FILE } from './desk.ts';
import { withResultFile } from './result-file.ts';
import { supervise } from './supervise.ts';
import { workFromExit } from './symptom.ts';
import type { Work, Worker } from './worker.ts';

const RECEIPT_FILE = 'receipt';

export function shellWorker(command: string, timeoutMs: number): Worker {
  return {
    work: (attempt) =>
      supervise(attempt, timeoutMs, async ({ env, folder }, signal) => {
        const tail = new Tail(8192);
        const onStdout = (chunk: Buffer): void => {
          tail.write(chunk);
          attempt.log(chunk);
        };
        const receipt = { file: `${folder}/${RECEIPT_FILE}`, label: attempt.key };
        const { exitCode } = await runCommand(command, { cwd: attempt.cwd, env, signal, receipt, onStdout });
        return workFromExit(exitCode, tail.text());
      }),
  };
}

/** How an attempt ended, if it ended by itself after the run that started it had died and left `workspaceFolder`. */
export function workFromReceipt(workspaceFolder: string, attemptKey: string, output: string): Work | undefined {
  const desks = existsSync(workspaceFolder) ? readdirSync(workspaceFolder) : [];
  for (const desk of desks.filter((name) => name.startsWith(DESK_PREFIX))) {
    const receipt = join(workspaceFolder, desk, RECEIPT_FILE);
    const [key, exitCode] = existsSync(receipt) ? readFileSync(receipt, 'utf8').split(/\s/) : [];
    // A code above 128 is the reaper's signal, not the worker's result.
    if (key !== attemptKey || !(Number(exitCode) <= 128)) continue;
    return withResultFile(workFromExit(Number(exitCode), output), join(workspaceFolder, desk, RESULT_FILE));
  }
  return undefined;
}
