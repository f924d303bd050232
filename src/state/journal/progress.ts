import { landSchema } from '../../spec/land.ts';
import { totalOf } from '../../sys/text/rule-counts.ts';
import type { QueuedChange, TargetStatus, Totals } from './events.ts';
import type { RunState } from './state.ts';
import type { TargetState, TimeSplit } from './work-state.ts';

// How far a run has got. The panel, the closing summary, `status` and the report all take their figures from here.

/** Targets by status, with `resolved` split into the loop's own fixes and the rest. */
export type Counts = Record<Exclude<TargetStatus, 'resolved'> | 'fixed' | 'went_away', number>;

/** Whether the run's commits go into pull requests, and so count only once they are merged. */
export const isProposed = ({ opening }: RunState): boolean =>
  landSchema.safeParse(opening?.answers?.runtime?.land).data?.to === 'pull_requests';

/** A verdict waits for the end of its round, but these targets' commits have passed discovery and are on the branch already. */
function fixedBeforeVerdict(state: RunState): TargetState[] {
  if (state.landed.size === 0 || isProposed(state)) return [];
  return [...state.landed.values()].flatMap(({ id, effect }) => {
    const target = state.targets.get(id);
    return target && effect === 'removed' && target.status !== 'resolved' ? target : [];
  });
}

export function countsOf(state: RunState): Counts {
  const { resolved, ...unresolved } = state.counts;
  const counts = { fixed: state.whole.fixed.size, went_away: resolved - state.whole.fixed.size, ...unresolved };
  for (const { status } of fixedBeforeVerdict(state)) {
    counts[status as keyof typeof unresolved]--;
    counts[state.opening?.takeover ? 'went_away' : 'fixed']++;
  }
  return counts;
}

/** Gives what has landed the status that `countsOf` counts it under. It is for a state that no run goes on with. */
export function creditLanded(state: RunState): void {
  const by_person = state.opening?.takeover?.person;
  for (const { id } of fixedBeforeVerdict(state))
    state.apply({ at: state.lastAt, type: 'status', id, status: 'resolved', by_loop: !by_person, by_person });
}

/** The whole list at this moment. The journal's own totals are as old as the round. */
export function currentTotals(state: RunState, { outside, findings }: Totals): Totals {
  const { open, waiting, stuck, blocked } = countsOf(state);
  return {
    targets: open + waiting + stuck + blocked + (outside?.targets ?? 0),
    findings: state.findings && !outside ? totalOf(state.findings.now) : findings,
  };
}

/** The finished changes that wait for the judge, or are with it, oldest first. */
export function queueOf({ queued, active }: RunState): QueuedChange[] {
  // A change stays in `queued` while its worker has a second try.
  const isBeingRemade = (attempt = 0): boolean => active.get(attempt)?.workingSince !== undefined;
  return [...queued].flatMap(([id, change]) => (id === change.ids[0] && !isBeingRemade(change.attempt) ? change : []));
}

/** `now` is given for a run that is going, whose workers' time so far then counts. */
export function timeSplitOf({ timeSplit, active }: RunState, now?: number): TimeSplit {
  let { workers_ms } = timeSplit;
  if (now) for (const { workingSince = now } of active.values()) workers_ms += Math.max(0, now - workingSince);
  return { ...timeSplit, workers_ms };
}
