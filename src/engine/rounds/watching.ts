import type { RunEvent, RunOpening } from '../../state/journal/events.ts';
import type { RunState } from '../../state/journal/state.ts';
import type { Journal } from '../../state/journal/writer.ts';

const ROW_EVERY_MS = 60 * 60_000;
/** Beyond what it takes to say where the targets stand. */
const MAX_JOURNAL_BYTES = 4 * 1024 * 1024;
const BYTES_A_TARGET = 1024;

/** The events from which a new journal can be resumed as this one could. */
function restatement(state: RunState, run: string): RunEvent[] {
  const { attempts, costUsd, elapsedMs, carriedOver: earlier, roundsLeft, totals } = state;
  const { at: _, ...opening } = state.opening as RunOpening & { at?: number };
  const targets = [...state.targets.values()].filter(({ status }) => status !== 'resolved');
  return [
    { ...opening, type: 'run_started', run },
    {
      type: 'carried_over',
      attempts: earlier.attempts + attempts,
      cost_usd: earlier.cost_usd + costUsd,
      elapsed_ms: earlier.elapsed_ms + elapsedMs,
    },
    { type: 'budget', rounds_left: roundsLeft },
    { type: 'listed', ids: targets.map(({ id }) => id) },
    ...targets.map(
      ({ id, status, symptom, reason, log, held, pull_request }): RunEvent => ({
        type: 'status',
        id,
        status,
        symptom,
        reason,
        log,
        held,
        pull_request,
      }),
    ),
    ...(totals ? [{ type: 'totals', ...totals } as const] : []),
  ];
}

/** For a run that may never end, between two rounds: it adds to the history when it has caught up, or hourly, and bounds its journal. */
export function keepUpWhileWatching(journal: Journal, isIdle: boolean): void {
  const { part, totals, counts, active, unjudged, queued, checkpoints } = journal.state;
  const unresolved = counts.open + counts.waiting + counts.stuck + counts.blocked;
  const isSettled = active.size + unjudged.size + queued.size + checkpoints.size === 0;
  const isFull = isSettled && journal.size > MAX_JOURNAL_BYTES + unresolved * BYTES_A_TARGET;
  const isNews = part.part === 0 || part.attempts > 0 || part.before?.targets !== totals?.targets;
  const isDue = isIdle || Date.now() - (part.startedAt ?? Date.now()) >= ROW_EVERY_MS;
  if (isFull || (isNews && isDue)) journal.record();
  if (isFull) journal.startAnew((run) => restatement(journal.state, run));
}
