import type { RunActivity } from './journal/events.ts';
import { type LiveAttempt, liveRun } from './lock-file.ts';
import type { RunOutcome, Store } from './store.ts';

/** What `status --json` prints. */
export interface StatusReport {
  loop: string;
  state: RunActivity | 'idle';
  round: number;
  /** After the current one. Null for unbounded. */
  rounds_left: number | null;
  active: string[];
  attempts: LiveAttempt[];
  pid?: number;
  /** When idle: how the last run ended, or that it was cut short. */
  last_run?: RunOutcome | 'unfinished';
}

/** Reads one small file, however large the run. */
export function statusOf(store: Store): StatusReport {
  const live = liveRun(store);
  if (live) {
    const { state, round, rounds_left, active, attempts = [] } = live.status;
    return { loop: store.name, state, round, rounds_left, active, attempts, pid: live.pid };
  }
  const last = store.runs().at(-1);
  const last_run = store.refusal() ?? (last === undefined ? undefined : (store.outcome(last) ?? 'unfinished'));
  return { loop: store.name, state: 'idle', round: 0, rounds_left: 0, active: [], attempts: [], last_run };
}
