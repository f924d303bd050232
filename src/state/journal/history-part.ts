import type { JournalEntry, Totals } from './events.ts';

/** A part of a run, as one row of the history tells it. */
export class HistoryPart {
  /** The rows that the run has written before. */
  readonly part: number;
  readonly fixed = new Set<string>();
  before?: Totals;
  startedAt?: number;
  attempts = 0;
  /** Undefined while no agent has reported one. */
  costUsd?: number;

  constructor(part = 0, before?: Totals) {
    this.part = part;
    this.before = before;
  }

  apply(entry: JournalEntry): void {
    this.startedAt ??= entry.at;
    if (entry.type === 'totals') this.before ??= entry;
    else if (entry.type === 'attempt_started') this.attempts++;
    else if (entry.type === 'spent' && entry.cost_usd !== undefined)
      this.costUsd = (this.costUsd ?? 0) + entry.cost_usd;
    else if (entry.type === 'status' && entry.status === 'resolved' && entry.by_loop) this.fixed.add(entry.id);
    else if (entry.type === 'status') this.fixed.delete(entry.id);
  }
}
