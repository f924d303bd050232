import type { RunState } from '../state/journal/state.ts';
import type { TimeSplit } from '../state/journal/work-state.ts';

export function hasLanded({ landed }: RunState, id: string): boolean {
  return landed.get(id)?.effect === 'removed';
}

/** Each task that has taken any time. */
export function timeParts({ workers_ms, tests_ms, discovery_ms }: TimeSplit): [task: string, ms: number][] {
  return Object.entries({ workers: workers_ms, tests: tests_ms, discovery: discovery_ms }).filter(([, ms]) => ms > 0);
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
