import { runCommand } from '../exec/command.ts';
import { resultFromExit } from '../exec/symptom.ts';
import { Tail } from '../exec/tail.ts';
import { supervise } from './supervise.ts';
import type { Worker } from './worker.ts';

export function shellWorker(command: string, timeoutMs: number, stdinFile?: string): Worker {
  return {
    work: (attempt) =>
      supervise(attempt, timeoutMs, async ({ env, folder }, signal) => {
        const tail = new Tail(8192);
        const onStdout = (chunk: Buffer): void => {
          tail.write(chunk);
          attempt.log(chunk);
        };
        const receipt = { folder, label: attempt.key };
        const { exitCode } = await runCommand(command, { cwd: attempt.cwd, env, signal, stdinFile, receipt, onStdout });
        return resultFromExit(exitCode, tail.text());
      }),
  };
}
