import { join } from 'node:path';
import type { AttemptResult } from '../../exec/attempt-result.ts';
import { appendToLog } from '../../journal/attempt-log.ts';
import type { TargetStatus } from '../../journal/events.ts';
import type { Target } from '../../targets/identity.ts';
import { addRow, giveVerdict, park, setStatus, type Unjudged, unjudgedAttempt } from './bookkeeping.ts';
import { isPending, verify } from './questions.ts';
import type { Run } from './run.ts';
import { screen, statusFromLedger } from './screening.ts';
import {
  GONE_UNVERIFIED,
  hasOpenHistory,
  isDone,
  judge,
  judgeReturn,
  needsVerify,
  type Observation,
} from './verdict.ts';

/** `ready` is a target that a worker should get in the next round. */
export type Review = Exclude<TargetStatus, 'open'> | 'ready';

function wait(run: Run, target: Target, attempt: Unjudged | undefined, reason: string): Review {
  if (attempt) park(run, target, attempt);
  return setStatus(run, target.id, 'waiting', { reason });
}

/** A failing `verify` is the best account of why an attempt failed, so it joins the attempt's log. */
function logVerify({ loop, journal }: Run, attempt: Unjudged, { output }: AttemptResult & { output: string }): void {
  const [run = '', serial] = attempt.key.split('/');
  if (run !== journal.id || output === '') return;
  attempt.log = journal.store.logPath(run, Number(serial));
  appendToLog(join(loop.root, attempt.log), `\n[verify]\n${output}`);
}

function resolveUntouched(run: Run, target: Target): Review {
  const standing = run.ledger.standings.of(target.id);
  if (hasOpenHistory(standing)) addRow(run, target, { outcome: 'resolved', by_loop: false });
  const known = run.journal.state.targets.get(target.id);
  if (known?.status === 'resolved') return 'resolved';
  // After a crash, the ledger may know of a fix that the journal does not.
  const isOurs = String(standing.resolved?.attempt).startsWith(`${run.journal.id}/`);
  return setStatus(run, target.id, 'resolved', { by_loop: isOurs });
}

/** Once `pending` has held for an attempt, it is `pending` that says when the wait is over, and not the worker. */
function attemptToJudge(run: Run, id: string): Unjudged | undefined {
  const attempt = unjudgedAttempt(run, id);
  const hasWaited = attempt?.isParked && attempt.work.outcome === 'waiting' && run.loop.spec.runtime.pending;
  return hasWaited ? { ...attempt, work: { outcome: 'finished' } } : attempt;
}

/** Settles where one target stands after a fresh discovery, and records what has changed. */
export async function reviewTarget(run: Run, target: Target, isListed: boolean): Promise<Review> {
  const { done_when: doneWhen, relapse_window } = run.loop.spec.runtime;
  const attempt = attemptToJudge(run, target.id);
  const standing = run.ledger.standings.of(target.id);
  const needsPerson = !attempt && isListed && !standing.resolved && run.ledger.standings.status(target.id) !== 'open';
  if (!needsPerson && (await isPending(run, target))) return wait(run, target, attempt, 'Its result is not in yet.');

  const observation: Observation = { isListed, doneWhen };
  const isVerifyDue = attempt
    ? needsVerify(observation, attempt.work)
    : (isListed && doneWhen === 'verified') || (!isListed && standing.blocked?.symptom === GONE_UNVERIFIED);
  const verified = isVerifyDue ? await verify(run, target) : undefined;
  if (verified?.outcome === 'infra') return wait(run, target, attempt, `verify could not tell: ${verified.symptom}`);
  observation.verify = verified;

  if (attempt) {
    if (verified?.outcome === 'failed') logVerify(run, attempt, verified);
    const verdict = judge(observation, attempt.work);
    // Only this row will remember the record of a target that is gone, and `verify` will need it again.
    giveVerdict(run, target, attempt, verdict, verdict.symptom === GONE_UNVERIFIED ? { record: target.record } : {});
    if (verdict.outcome === 'resolved') return setStatus(run, target.id, 'resolved', { by_loop: true });
    return isListed ? screen(run, target, verdict) : statusFromLedger(run, target);
  }
  if (isDone(observation)) return resolveUntouched(run, target);
  if (!isListed) return statusFromLedger(run, target);
  if (standing.resolved) addRow(run, target, judgeReturn(standing, relapse_window, Date.now()));
  return screen(run, target, undefined, { wasPendingAsked: !needsPerson });
}
