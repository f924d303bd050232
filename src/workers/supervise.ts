import { type Desk, withDesk } from '../exec/attempt-files.ts';
import type { Work } from '../exec/attempt-result.ts';
import { withResultFile } from '../exec/result-file.ts';
import { withDeadline } from '../exec/timers.ts';
import type { Attempt } from '../journal/attempt.ts';

export const TIMED_OUT: Work = { outcome: 'failed', symptom: 'timeout' };

/** What every kind of worker has in common: a desk, a time limit, and the last word to its result file. */
export function supervise(
  attempt: Attempt,
  timeoutMs: number,
  work: (desk: Desk, signal: AbortSignal) => Promise<Work>,
): Promise<Work> {
  return withDesk(attempt, async (desk) => {
    const observed = await withDeadline(timeoutMs, attempt.signal, (signal) => work(desk, signal));
    return withResultFile(observed ?? TIMED_OUT, desk.resultFile);
  });
}
