import type { AttemptFiles } from '../../spec/commands/attempt-files.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { TIMED_OUT } from '../../state/attempt-result.ts';
import { withDeadline } from '../../sys/processes/timers.ts';
import type { Attempt } from '../attempt.ts';
import { withResultFile } from '../result-file.ts';
import { answeringVerify } from '../verify-channel.ts';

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
