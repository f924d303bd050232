import type { Runtime } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { Standing } from '../../state/ledger/standings.ts';
import { ledgerStatus, MAX_UNANSWERED, standingAfter } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { isBrokenSetup } from '../../work/setback.ts';
import { levellingOff } from '../numbers/levelled-off.ts';
import { decideDelivered } from './decide-delivery.ts';
import type { Decision, Observation, Question, Unjudged, Verdict } from './observation.ts';
import { explanationIn, fieldHashes, parkedRow, rowFor, whyForPerson, whyHeld } from './rows.ts';
import {
  creditedTo,
  GONE_UNVERIFIED,
  hasOpenHistory,
  isDone,
  isVerifyDue,
  judgeReturn,
  onRung,
  verdictOn,
  withoutRepeat,
} from './verdict.ts';

/** The rows decided on so far, and the standing that they give. */
interface Decided {
  rows: LedgerRow[];
  standing: Standing;
}

function adding({ rows, standing }: Decided, row: LedgerRow): Decided {
  return { rows: [...rows, row], standing: standingAfter(standing, row) };
}

/** Once `pending` has held for an attempt, it is `pending` that says when the wait is over, and not the worker. */
function withWaitOver(observation: Observation, { pending }: Runtime): Observation {
  const { attempt } = observation;
  const hasWaited = attempt?.isParked && attempt.result.outcome === 'waiting' && pending;
  return hasWaited ? { ...observation, attempt: { ...attempt, result: { outcome: 'finished' } } } : observation;
}

const waiting = (rows: LedgerRow[]): Decision => ({
  rows,
  status: 'waiting',
  why: { reason: 'Its result is not in yet.' },
});

function wait({ target, attempt }: Observation, spec: Spec): Decision {
  const rows = attempt && !attempt.isParked ? [parkedRow(target, attempt, spec)] : [];
  return waiting(rows);
}

function asTheLedgerHasIt({ rows, standing }: Decided, { id }: Target, spec: Spec, verdict?: Verdict): Decision {
  const { failures, lastTry } = standing;
  const status = ledgerStatus(id, standing, spec);
  const why = explanationIn(failures.at(-1) ?? lastTry);
  const held = whyHeld(standing, spec);
  if (status === 'open' && held) return { rows, status: 'waiting', why: held, waitsFor: 'approval' };
  if (status === 'open') {
    if (verdict?.outcome !== 'waiting' && verdict?.outcome !== 'infra') return { rows, status, why, isReady: true };
    return {
      rows,
      status: verdict.outcome === 'waiting' ? 'waiting' : 'open',
      why: explanationIn({ ...verdict }),
      isReady: true,
    };
  }
  return { rows, status, why: whyForPerson(standing) };
}

/** For a stuck or blocked target: a `reset` row if it deserves a new start. */
function reopening(
  { seen = {}, blocked }: Standing,
  { target, blocker }: Observation,
  { reopen_on }: Runtime,
): LedgerRow | undefined {
  const reset = (reason: string): LedgerRow => ({ target: target.id, outcome: 'reset', reason });
  // A person's no is not outdated by a change to the record.
  if (blocked?.final) return undefined;
  if (blocked?.when) return blocker === 'none' ? reset('Its blocker no longer holds.') : undefined;

  const now = fieldHashes(target.record, reopen_on);
  const changed = reopen_on.filter((field) => field in seen && seen[field] !== now[field]);
  if (changed.length > 0) return reset(`Its ${changed.join(' and ')} changed.`);
  // Another program's rows do not say how the record stood, so changes count from here.
  return reopen_on.some((field) => !(field in seen)) ? { target: target.id, outcome: 'seen', seen: now } : undefined;
}

/** Whether a listed target that is not done may go to a worker. */
function screen(before: Decided, observation: Observation, spec: Spec, verdict?: Verdict): Decision | Question {
  const { target, pending, blocker } = observation;
  const last = levellingOff(target.id, before.standing, spec);
  if (last) return { rows: [...before.rows, last], status: 'resolved', why: { ...explanationIn(last), by_loop: true } };

  let decided = before;
  if (ledgerStatus(target.id, decided.standing, spec) !== 'open') {
    if (decided.standing.blocked?.when && !blocker) return 'blocker';
    const row = reopening(decided.standing, observation, spec.runtime);
    if (row) decided = adding(decided, row);
    if (row?.outcome !== 'reset') return asTheLedgerHasIt(decided, target, spec);
  }

  // It may have failed before the key was set, or under another program.
  const failure = spec.runtime.safe_to_repeat === false && decided.standing.failures.at(-1);
  if (failure) {
    const blocked = withoutRepeat({ outcome: 'failed', ...explanationIn(failure) }, spec.runtime);
    return asTheLedgerHasIt(adding(decided, rowFor(target, blocked, spec)), target, spec);
  }

  if (spec.runtime.pending && pending !== 'failed') return pending ? waiting(decided.rows) : 'pending';
  if (!blocker && spec.human_only_blockers.some(({ when }) => when)) return 'blocker';
  if (blocker === 'unknown') return waiting(decided.rows);
  if (typeof blocker === 'object') {
    decided = adding(
      decided,
      rowFor(target, { outcome: 'blocked', reason: blocker.reason }, spec, { when: blocker.when }),
    );
  }
  return asTheLedgerHasIt(decided, target, spec, verdict);
}

function afterAttempt(before: Decided, observation: Observation, attempt: Unjudged, spec: Spec): Decision | Question {
  const { target, isListed, health } = observation;
  const seen = verdictOn(observation, attempt.result, spec.runtime);
  if (seen.outcome === 'failed' && spec.runtime.health && !health) return 'health';
  const excused: Verdict = typeof health === 'object' ? { ...seen, outcome: 'infra', reason: health.outage } : seen;
  const charged = onRung(excused, before.standing, observation.rungs);
  const judged = isBrokenSetup(attempt.result) ? charged : withoutRepeat(charged, spec.runtime);
  const verdict = creditedTo(attempt.result.by_person, judged);
  // Only this row will remember the record of a target that is gone, and `verify` will need it again.
  const record = verdict.symptom === GONE_UNVERIFIED ? target.record : undefined;
  const { patch, tried } = attempt.result;
  const extra = { attempt: attempt.key, log: attempt.log, patch, record, tried };
  const decided = adding(before, rowFor(target, verdict, spec, extra));
  if (verdict.outcome === 'resolved')
    return { rows: decided.rows, status: 'resolved', why: { by_loop: verdict.by_loop, by_person: verdict.by_person } };
  return isListed ? screen(decided, observation, spec, verdict) : asTheLedgerHasIt(decided, target, spec);
}

/** For an attempt that has met its target's obstacle, such as a flaky test. It keeps any progress, and is charged no failure. */
function rowBeforeObstacle({ target }: Observation, { key, log, result }: Unjudged, spec: Spec): LedgerRow {
  const verdict: Verdict = { outcome: result.progressed ? 'progressed' : 'waiting', reason: target.obstacle };
  return rowFor(target, verdict, spec, { attempt: key, log });
}

/** For a target that is done with no attempt of its own. Another's change may have removed it. */
function resolvedUnattempted(standing: Standing, { target, run, landed }: Observation): Decision {
  const isCredited = landed === 'removed';
  const rows =
    (isCredited && !standing.resolved) || hasOpenHistory(standing)
      ? [{ target: target.id, outcome: 'resolved', by_loop: isCredited }]
      : [];
  // After a crash, the ledger may know of a fix that the journal does not.
  const { resolved } = standing;
  const isOfThisRun = String(resolved?.attempt).startsWith(`${run}/`);
  const wasOurs = isOfThisRun && resolved?.by_loop !== false;
  const by_person = isOfThisRun && typeof resolved?.by_person === 'string' ? resolved.by_person : undefined;
  return { rows, status: 'resolved', why: { by_loop: isCredited || wasOurs, by_person } };
}

function decideFromAnswers(standing: Standing, observed: Observation, spec: Spec): Decision | Question {
  const { runtime } = spec;
  const observation = withWaitOver(observed, runtime);
  const { target, isListed, attempt, pending, verify } = observation;

  if (!attempt && standing.blocked?.refused) return asTheLedgerHasIt({ rows: [], standing }, target, spec);
  if (target.obstacle && isListed)
    return {
      rows: attempt ? [rowBeforeObstacle(observation, attempt, spec)] : [],
      status: 'blocked',
      why: { reason: target.obstacle },
    };
  const needsPerson = !attempt && isListed && !standing.resolved && ledgerStatus(target.id, standing, spec) !== 'open';
  if (runtime.pending && !needsPerson && pending !== 'failed') return pending ? wait(observation, spec) : 'pending';
  if (!verify && isVerifyDue(observation, standing, runtime)) return 'verify';
  if (verify?.outcome === 'infra') return wait(observation, spec);

  const decided = { rows: [], standing };
  if (attempt) return afterAttempt(decided, observation, attempt, spec);
  if (isDone(observation, runtime)) return resolvedUnattempted(standing, observation);
  if (!isListed) return asTheLedgerHasIt(decided, target, spec);
  if (!standing.resolved) return screen(decided, observation, spec);
  const verdict = withoutRepeat(judgeReturn(standing, runtime.relapse_window, observation.now), runtime);
  const returned = rowFor(target, verdict, spec);
  return screen(adding(decided, returned), observation, spec);
}

/** Counts, across runs, how long a command has been unable to tell. It is still asked, so an answer ends the matter. */
function countingUnanswered(decision: Decision, before: Standing, { target, unanswered }: Observation): Decision {
  const times = decision.rows.reduce(standingAfter, before).unanswered ?? 0;
  const andRow = (outcome: string): LedgerRow[] => [
    ...decision.rows,
    { target: target.id, outcome, reason: unanswered },
  ];
  if (!unanswered) return times > 0 ? { ...decision, rows: andRow('answered') } : decision;
  if (decision.status !== 'waiting') return decision;
  const rows = times < MAX_UNANSWERED ? andRow('unanswered') : decision.rows;
  if (times + 1 < MAX_UNANSWERED) return { rows, status: 'waiting', why: { reason: unanswered } };
  const reason = `${unanswered}\nIt has had no answer ${MAX_UNANSWERED} times in a row. Fix the cause, and the next run asks again.`;
  return { rows, status: 'blocked', why: { reason } };
}

/** What happens to a target next, or the question that must be answered first. */
export function decide(standing: Standing, observed: Observation, spec: Spec): Decision | Question {
  const fromAnswers = (known: Standing, seen: Observation): Decision | Question => decideFromAnswers(known, seen, spec);
  const { delivery } = observed;
  const next = delivery
    ? decideDelivered(standing, observed, delivery, spec, fromAnswers)
    : fromAnswers(standing, observed);
  return typeof next === 'string' ? next : countingUnanswered(next, standing, observed);
}
