import { resultFromExit } from '../symptom.ts';
import { supervise } from './supervise.ts';
import type { Worker } from './worker.ts';

export function shellWorker(command: string, timeoutMs: number, stdinFile?: string): Worker {
  return {
    work: (attempt) =>
      supervise(attempt, timeoutMs, async ({ context, folder }, signal) => {
        const { runner, cwd, confinement, key, log } = attempt;
        const receipt = { folder, label: key };
        const ended = await runner.capture(command, {
          role: 'worker',
          cwd,
          context,
          confinement,
          signal,
          stdinFile,
          receipt,
          onOutput: log,
        });
        return resultFromExit(ended, ended.output);
      }),
  };
}
