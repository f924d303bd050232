import { hasFewerFindings } from '../../measure/compare.ts';
import type { Runtime } from '../../spec/runtime.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Standing } from '../../state/ledger/standings.ts';
import { RELAPSE_SYMPTOM } from '../../state/ledger/standings.ts';
import { describeShift, NO_GAIN } from '../../state/numbers.ts';
import { count } from '../../sys/text/phrases.ts';
import type { Settings } from '../settings.ts';
import type { Observation, Verdict } from './observation.ts';

export const GONE_UNVERIFIED = 'gone, but verify fails';

const NOT_DONE: Partial<Record<Verdict['outcome'], string>> = {
  progressed: 'partly done',
  waiting: 'its result is not in',
  reset: RELAPSE_SYMPTOM,
};

export function isDone({ isListed, verify }: Observation, { done_when }: Runtime): boolean {
  return done_when === 'verified' && isListed
    ? verify?.outcome === 'finished'
    : !isListed && verify?.outcome !== 'failed';
}

/** Whether `verify` could change where the target stands, or at least name the symptom of a failed attempt. */
export function isVerifyDue(
  { target, isListed, attempt }: Observation,
  { blocked }: Standing,
  { verify, done_when }: Runtime,
): boolean {
  if (verify === undefined) return false;
  if (!attempt) return isListed ? done_when === 'verified' : blocked?.symptom === GONE_UNVERIFIED;
  const { outcome, symptom } = attempt.result;
  return (
    !isListed ||
    done_when === 'verified' ||
    (!target.findings && !symptom && (outcome === 'finished' || outcome === 'failed'))
  );
}

/** With landing, only a commit can make progress. Without, the count tells. */
function hasProgressed({ target, attempt }: Observation, { isolation }: Runtime): boolean {
  return isolation === 'worktree'
    ? attempt?.result.progressed === true
    : hasFewerFindings(target, attempt?.findingCount ?? 0);
}

/** A failure below the last rung is not charged. After `tries` of them, the target moves up. */
export function onRung(verdict: Verdict, { rung = 0, tries = 0 }: Standing, rungs: Settings['rungs']): Verdict {
  if (verdict.outcome !== 'failed' || rung >= rungs.length - 1) return verdict;
  return tries + 1 < (rungs[rung]?.tries ?? 1)
    ? { ...verdict, outcome: 'tried' }
    : { ...verdict, outcome: 'escalated', rung: rung + 1 };
}

/** The verdict on an attempt. What the worker said matters only once the world has said "not done". */
export function verdictOn(
  observation: Observation,
  { outcome, symptom, reason, commit, patch, progressed, held, isRefused, tried }: AttemptResult,
  runtime: Runtime,
): Verdict {
  if (isRefused && (outcome === 'blocked' || !observation.isListed || isDone(observation, runtime)))
    return { outcome: 'blocked', symptom, reason, final: true, refused: true };
  // With landing, a fix is the loop's only if a commit that it landed made it.
  if (isDone(observation, runtime))
    return { outcome: 'resolved', by_loop: runtime.isolation !== 'worktree' || (commit !== undefined && !progressed) };
  if (!observation.isListed) {
    const why = `Discovery no longer lists it, but verify fails: ${observation.verify?.symptom}`;
    return { outcome: 'blocked', symptom: GONE_UNVERIFIED, reason: why };
  }
  if (held) return { outcome: 'held', held, reason };
  if (outcome !== 'blocked' && hasProgressed(observation, runtime)) {
    const left = `${count(observation.target.findings?.length ?? 0, 'finding')} left.`;
    return { outcome: 'progressed', reason: runtime.improve ? tried?.shifts.map(describeShift).join('; ') : left };
  }
  if (outcome !== 'finished' && outcome !== 'failed') return { outcome, symptom, reason };
  const named = symptom ?? observation.verify?.symptom;
  if (named) return { outcome: 'failed', symptom: named, reason };
  const what =
    runtime.isolation === 'worktree' && !commit && !patch
      ? 'The worker changed no file.'
      : 'The worker ended without an error, but discovery still lists the target.';
  return { outcome: 'failed', symptom: runtime.improve ? NO_GAIN : 'still present', reason: reason ?? what };
}

/** With `safe_to_repeat: false`, whatever would lead to another attempt goes to a person instead. */
export function withoutRepeat(verdict: Verdict, { safe_to_repeat }: Runtime): Verdict {
  const { outcome, symptom } = verdict;
  if (safe_to_repeat !== false || outcome === 'resolved' || outcome === 'held') return verdict;
  if (outcome === 'blocked') return { ...verdict, final: true };
  const what = symptom ?? NOT_DONE[outcome] ?? outcome;
  const reason = `Its one attempt has not resolved it (${what}).\nThe work is not safe to repeat, so see whether it took effect before you reset the target.`;
  return { outcome: 'blocked', symptom: what, reason, final: true };
}

/** What a person has done is theirs, and not the loop's. A target that went away by itself is neither's. */
export function creditedTo(person: string | undefined, verdict: Verdict): Verdict {
  if (person === undefined || verdict.by_loop === false) return verdict;
  return { ...verdict, ...(verdict.by_loop && { by_loop: false }), by_person: person };
}

/** The verdict on a resolved target that needs work again. */
export function judgeReturn({ resolved }: Standing, relapseWindowMs: number, now: number): Verdict {
  const age = now - Date.parse(String(resolved?.ts));
  return relapseWindowMs > 0 && age <= relapseWindowMs
    ? { outcome: 'relapsed', symptom: RELAPSE_SYMPTOM }
    : { outcome: 'reset', reason: 'It came back after the relapse window.' };
}

/** Whether the ledger holds something against a target that its going away should clear. */
export function hasOpenHistory({ failures, blocked, resolved, held }: Standing): boolean {
  return !resolved && (blocked !== undefined || held !== undefined || failures.length > 0);
}
