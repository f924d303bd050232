import { type HistoryRow, readHistory } from '../../state/journal/history.ts';
import type { Store } from '../../state/store.ts';
import type { Fix, RunSummary } from '../schema.ts';
import { Attempts } from './attempts.ts';
import { unrecordedRow } from './past.ts';
import { type ParsedRun, readRun } from './read-run.ts';
import { LoopState } from './standing.ts';

/** Updates `fixes` with one more run. A target that is listed again is no longer fixed. */
export function trackFixes(fixes: Map<string, Fix>, { state, summary }: ParsedRun, attempts: Attempts): void {
  for (const { id, status, by_loop, commit } of state.targets.values()) {
    if (status !== 'resolved') fixes.delete(id);
    else if (by_loop) fixes.set(id, { id, run: summary.id, commit: commit ?? attempts.of(id).at(-1)?.commit });
  }
}

/** What the kept runs say together. */
export class KeptRuns {
  readonly attempts: Attempts;
  readonly fixes = new Map<string, Fix>();
  readonly loop = new LoopState();
  readonly history: HistoryRow[];
  /** Newest first. */
  readonly summaries: RunSummary[] = [];
  readonly #store: Store;

  constructor(store: Store) {
    this.attempts = new Attempts(store);
    this.history = readHistory(store);
    this.#store = store;
  }

  /** Oldest first. */
  async read(id: string, isLive: boolean): Promise<ParsedRun> {
    // Every `repeat` uses the same iteration ids, so attempts of different runs must not be merged.
    if (this.summaries[0]?.kind === 'repeat') this.attempts.forget();
    const run = await readRun(this.#store, id, this.attempts, isLive);
    this.summaries.unshift(run.summary);
    const row = run.summary.kind !== 'repeat' && unrecordedRow(id, run.state, this.history);
    if (row) this.history.push(row);
    return run;
  }

  /** Takes in where a run that has been read leaves its targets. */
  add(run: ParsedRun): void {
    if (run.summary.kind === 'work') trackFixes(this.fixes, run, this.attempts);
    if (run.summary.kind !== 'repeat') this.loop.add(run.state);
  }
}
