import type { AttemptFiles } from '../exec/attempt-files.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { TIMED_OUT } from '../exec/attempt-result.ts';
import { withResultFile } from '../exec/result-file.ts';
import { withDeadline } from '../exec/timers.ts';
import { answeringVerify } from '../exec/verify-channel.ts';
import type { Attempt } from '../journal/attempt.ts';

/** Runs a worker's task with the attempt's files and a time limit. The result file overrides the task's result. */
export function supervise(
  attempt: Attempt,
  timeoutMs: number,
  task: (files: AttemptFiles, signal: AbortSignal) => Promise<AttemptResult>,
): Promise<AttemptResult> {
  return attempt.runner.attemptFolders.use(attempt, async (files) => {
    const work = (): Promise<AttemptResult | undefined> =>
      withDeadline(timeoutMs, attempt.signal, (signal) => task(files, signal));
    const observed = await (attempt.verify ? answeringVerify(files.folder, attempt.verify, work) : work());
    return withResultFile(observed ?? TIMED_OUT, files.resultFile, attempt.runner.secrets);
  });
}
