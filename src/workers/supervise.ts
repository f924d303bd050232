import type { AttemptFiles } from '../exec/attempt-files.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { TIMED_OUT } from '../exec/attempt-result.ts';
import { withResultFile } from '../exec/result-file.ts';
import { withDeadline } from '../exec/timers.ts';
import type { Attempt } from '../journal/attempt.ts';

/** What every kind of worker has in common: its files, a time limit, and a result file that has the last word. */
export function supervise(
  attempt: Attempt,
  timeoutMs: number,
  work: (files: AttemptFiles, signal: AbortSignal) => Promise<AttemptResult>,
): Promise<AttemptResult> {
  return attempt.runner.attemptFolders.use(attempt, async (files) => {
    const observed = await withDeadline(timeoutMs, attempt.signal, (signal) => work(files, signal));
    return withResultFile(observed ?? TIMED_OUT, files.resultFile);
  });
}
