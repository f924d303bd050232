import { type AttemptFiles, withAttemptFiles } from '../exec/attempt-files.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { withResultFile } from '../exec/result-file.ts';
import { withDeadline } from '../exec/timers.ts';
import type { Attempt } from '../journal/attempt.ts';

export const TIMED_OUT: AttemptResult = { outcome: 'failed', symptom: 'timeout' };

/** What every kind of worker has in common: a desk, a time limit, and the last word to its result file. */
export function supervise(
  attempt: Attempt,
  timeoutMs: number,
  work: (desk: AttemptFiles, signal: AbortSignal) => Promise<AttemptResult>,
): Promise<AttemptResult> {
  return withAttemptFiles(attempt, async (desk) => {
    const observed = await withDeadline(timeoutMs, attempt.signal, (signal) => work(desk, signal));
    return withResultFile(observed ?? TIMED_OUT, desk.resultFile);
  });
}
