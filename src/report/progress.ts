import type { TargetStatus } from '../state/journal/events.ts';
import type { RunState } from '../state/journal/state.ts';

/** A target's status waits for the next discovery. `landed` is for one whose fix is on the branch before that. */
export type ShownStatus = TargetStatus | 'landed';

export function hasLanded({ landed }: RunState, id: string): boolean {
  return landed.get(id)?.effect === 'removed';
}

export function shownCounts(state: RunState): Record<ShownStatus, number> {
  const { resolved, ...rest } = state.counts;
  const counts = { resolved, landed: 0, ...rest };
  for (const { id, effect } of state.landed.values()) {
    const status = effect === 'removed' && state.targets.get(id)?.status;
    if (!status || status === 'resolved') continue;
    counts[status]--;
    counts.landed++;
  }
  return counts;
}

/** The round's targets that are left, at the mean time of those that are done and as many at once as now. */
export function roundTimeLeft({ round, active, activity, landed }: RunState, now: number): number | undefined {
  const { phase, size, worked, workedMs } = round;
  if (phase !== 'playing' || activity !== 'running' || worked.size === 0) return undefined;
  const mean = workedMs / worked.size;
  let left = size - worked.size;
  // Another's change has removed these, so they get no attempt.
  for (const { id, effect } of landed.values()) if (effect === 'removed' && !worked.has(id)) left--;
  let spent = 0;
  for (const { startedAt, targets } of active.values()) spent += Math.min(now - startedAt, mean * targets.length);
  const ms = (left * mean - spent) / Math.max(1, active.size);
  return ms >= 1000 ? ms : undefined;
}
