import type { DeliveryState, TargetPull } from '../../deliver/delivery.ts';
import type { Spec } from '../../spec/schema.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import { ledgerStatus, type Standing, standingAfter } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import type { Decision, Observation, Question, Verdict } from './observation.ts';
import { rowFor } from './rows.ts';
import { creditedTo, isDone } from './verdict.ts';

const NEEDS_REPAIR = 'its pull request needs repair';

type Decider = (standing: Standing, observation: Observation) => Decision | Question;

function verdictOnPull({ state, url, person, isRevert }: TargetPull, isLeft: boolean, wasClosed: boolean): Verdict {
  if (isRevert && (isLeft || state === 'open'))
    return { outcome: 'blocked', reason: `A person has undone its change, with ${url}`, final: true };
  if (state === 'open')
    return wasClosed ? { outcome: 'reset', reason: `${url} was reopened.` } : { outcome: 'waiting' };
  if (!isLeft) return creditedTo(person, { outcome: 'resolved', by_loop: state === 'merged' && !isRevert });
  if (state === 'merged') return { outcome: 'progressed', reason: `${url} was merged.` };
  return { outcome: 'blocked', reason: `${url} was closed without being merged. Reopen it, or reset the target.` };
}

/** The rows that bring the ledger up to date with a target's pull request. Each event gets one, once. `isLeft`: the base still needs the work. */
function rowsForPull(
  standing: Standing,
  target: Target,
  isLeft: boolean,
  pull: TargetPull | undefined,
  spec: Spec,
): LedgerRow[] {
  if (!pull) return [];
  const told = standing.pull?.number === pull.number ? standing.pull : undefined;
  const mark = { pull_request: pull.number, pull_state: pull.state };
  const final = pull.state === 'closed' ? { final: true } : {};
  const news =
    told?.state === pull.state
      ? []
      : [rowFor(target, verdictOnPull(pull, isLeft, told?.state === 'closed'), spec, { ...mark, ...final })];
  const uncounted = isLeft ? pull.repairs.filter((repair) => !told?.repairs.includes(repair)) : [];
  const reason = `${pull.url} has failing checks, or a review that asks for changes.`;
  return [
    ...news,
    ...uncounted.map((repair) =>
      rowFor(target, { outcome: 'failed', symptom: NEEDS_REPAIR, reason }, spec, { ...mark, repair }),
    ),
  ];
}

/** Whether a listed target should be given a place in a pull request. */
export function mayBeProposed(standing: Standing, target: Target, { pull }: DeliveryState, spec: Spec): boolean {
  const now = rowsForPull(standing, target, true, pull, spec).reduce(standingAfter, standing);
  return ledgerStatus(target.id, now, spec) === 'open';
}

function whyHeld({ pull, isUnsent, setAside }: DeliveryState, id: string): string | undefined {
  if (isUnsent) return setAside ?? 'Its change has passed, and is still to be pushed.';
  return pull?.state === 'open' && pull.workedThrough !== id ? `It is in ${pull.url}` : undefined;
}

/** What happens next to a target whose change must be merged before it counts. `decide` has the say wherever no pull request does. */
export function decideDelivered(
  before: Standing,
  observation: Observation,
  state: DeliveryState,
  spec: Spec,
  decide: Decider,
): Decision | Question {
  const { target, isListed, attempt, verify } = observation;
  const { pull } = state;
  const pull_request = pull?.url;
  // Where targets stay listed, only `verify` can say what a pull request that has just ended leaves to do.
  const hasJustEnded =
    pull && pull.state !== 'open' && (before.pull?.number !== pull.number || before.pull.state !== pull.state);
  const needsVerify = hasJustEnded && isListed && spec.runtime.done_when === 'verified';
  if (needsVerify && !verify) return 'verify';
  if (needsVerify && verify?.outcome === 'infra') return decide(before, observation);
  const isLeft = needsVerify ? !isDone(observation, spec.runtime) : isListed;
  const rows = rowsForPull(before, target, isLeft, pull, spec);
  // The base has the change until then, and the target must not pass for resolved.
  if (pull?.isRevert && pull.state === 'open')
    return { rows, status: 'blocked', why: { reason: `Its revert is in ${pull.url}`, pull_request } };
  const verdict = attempt
    ? [
        {
          target: target.id,
          outcome: 'waiting',
          attempt: attempt.key,
          log: attempt.log,
          by_person: attempt.result.by_person,
        },
      ]
    : [];
  const resolved = rows.find(({ outcome }) => outcome === 'resolved');
  if (resolved)
    return {
      rows: [...verdict, ...rows],
      status: 'resolved',
      why: { by_loop: resolved.by_loop === true, by_person: resolved.by_person as string | undefined, pull_request },
    };

  const reason = isListed ? whyHeld(state, target.id) : undefined;
  if (reason)
    return { rows: [...rows, ...verdict], status: 'waiting', why: { reason, pull_request }, waitsFor: 'merge' };

  // If it has gone from the base with no merge, that is not the doing of a commit that is still on a branch.
  const uncredited = attempt && !isListed ? { ...attempt, result: { ...attempt.result, commit: undefined } } : attempt;
  const next = decide(rows.reduce(standingAfter, before), { ...observation, attempt: uncredited, landed: undefined });
  if (typeof next === 'string') return next;
  const decision = { ...next, rows: [...rows, ...next.rows] };
  if (!next.isReady || !state.obstacle) return decision;
  return { rows: decision.rows, status: 'waiting', why: { reason: state.obstacle }, waitsFor: 'room' };
}
