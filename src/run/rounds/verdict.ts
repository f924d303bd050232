import type { AttemptResult } from '../../exec/attempt-result.ts';
import type { Standing } from '../../ledger/standings.ts';
import { RELAPSE_SYMPTOM } from '../../ledger/standings.ts';
import type { Runtime } from '../../spec/runtime.ts';

export const GONE_UNVERIFIED = 'gone, but verify fails';

export interface Verdict {
  outcome: 'resolved' | 'failed' | 'blocked' | 'waiting' | 'infra' | 'interrupted' | 'relapsed' | 'reset';
  symptom?: string;
  reason?: string;
  by_loop?: boolean;
}

/** What the world says of a target now. */
export interface Observation {
  isListed: boolean;
  doneWhen: Runtime['done_when'];
  /** How `verify` ended, if it was run. */
  verify?: AttemptResult;
}

export function isDone({ isListed, doneWhen, verify }: Observation): boolean {
  return doneWhen === 'verified' && isListed
    ? verify?.outcome === 'finished'
    : !isListed && verify?.outcome !== 'failed';
}

/** Whether `verify` could change the verdict on an attempt, or at least name its symptom. */
export function needsVerify({ isListed, doneWhen }: Observation, work: AttemptResult): boolean {
  return !isListed || doneWhen === 'verified' || (!work.symptom && ['finished', 'failed'].includes(work.outcome));
}

/** The verdict on an attempt. What the worker said matters only once the world has said "not done". */
export function judge(observation: Observation, { outcome, symptom, reason }: AttemptResult): Verdict {
  if (isDone(observation)) return { outcome: 'resolved', by_loop: true };
  if (!observation.isListed) {
    const why = `Discovery no longer lists it, but verify fails: ${observation.verify?.symptom}`;
    return { outcome: 'blocked', symptom: GONE_UNVERIFIED, reason: why };
  }
  if (outcome !== 'finished' && outcome !== 'failed') return { outcome, symptom, reason };
  return { outcome: 'failed', symptom: symptom ?? observation.verify?.symptom ?? 'still present', reason };
}

/** The row for a resolved target that needs work again. */
export function judgeReturn({ resolved }: Standing, relapseWindowMs: number, now: number): Verdict {
  const age = now - Date.parse(String(resolved?.ts));
  return relapseWindowMs > 0 && age <= relapseWindowMs
    ? { outcome: 'relapsed', symptom: RELAPSE_SYMPTOM }
    : { outcome: 'reset', reason: 'It came back after the relapse window.' };
}

/** Whether the ledger holds something against a target that its going away should clear. */
export function hasOpenHistory({ failures, blocked, resolved }: Standing): boolean {
  return !resolved && (blocked !== undefined || failures.length > 0);
}
