import type { AttemptResult } from '../../state/attempt-result.ts';
import { TIMED_OUT, unsettled } from '../../state/attempt-result.ts';

/**
 * Whether a batch ended in a way that any one of its targets could have caused, so that none may be charged for it.
 * A fixer exits 1 whenever it leaves something, so that alone is no such ending once it has been seen to do some good.
 */
export function isBatchInDoubt(
  { outcome, symptom, halt, patch, reportedFailure, each }: AttemptResult,
  hasDoneGood: boolean,
): boolean {
  if (halt || (outcome !== 'failed' && outcome !== 'blocked')) return false;
  if (outcome === 'blocked' || reportedFailure || symptom === TIMED_OUT.symptom) return true;
  return each === undefined && (patch !== undefined || !hasDoneGood);
}

/** `result`, with every target that has no result of its own left to be worked on again. */
export function leftUnsettled(result: AttemptResult, ids: string[]): AttemptResult {
  const settled = new Set(result.each?.map(({ id }) => id));
  return {
    ...result,
    each: [...(result.each ?? []), ...ids.filter((id) => !settled.has(id)).map((id) => unsettled(id, result))],
  };
}

/** What is worked on next, within the round: the unsettled targets, in halves if that is all of them. */
export function nextBatches({ each = [] }: AttemptResult, size: number): string[][] {
  const ids = each.filter(({ isUnsettled }) => isUnsettled).map(({ id }) => id);
  const half = ids.length === size ? Math.ceil(size / 2) : ids.length;
  return [ids.slice(0, half), ids.slice(half)].filter((batch) => batch.length > 0);
}
