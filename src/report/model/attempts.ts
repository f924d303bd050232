import type { JournalEntry } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';
import type { Store } from '../../journal/store.ts';
import type { AttemptSummary, RunSummary } from '../schema.ts';

export function kindOf({ opening }: RunState): RunSummary['kind'] {
  if (opening?.prompt !== undefined) return 'repeat';
  return opening?.write_mode === 'diagnostic_only' ? 'diagnostic' : 'work';
}

export const roundedCost = (usd: number): number => Number(usd.toFixed(6));

/** The attempts of several runs, read oldest first, since one run may give its verdict on another's attempt. */
export class Attempts {
  readonly #store: Store;
  readonly #byKey = new Map<string, AttemptSummary>();
  readonly #byTarget = new Map<string, AttemptSummary[]>();
  /**
   * The path of each attempt's log, which may not exist. `verify` can start a log that the journal does not mention.
   */
  readonly #logPaths = new Map<AttemptSummary, string>();
  readonly #underWay = new Set<AttemptSummary>();

  constructor(store: Store) {
    this.#store = store;
  }

  of(id: string): AttemptSummary[] {
    return this.#byTarget.get(id) ?? [];
  }

  logPathOf(attempt: AttemptSummary): string | undefined {
    return this.#logPaths.get(attempt);
  }

  forget(): void {
    this.#byTarget.clear();
  }

  /** Closes the unfinished attempts of a crashed run. Their end times are unknown. */
  abandon(): void {
    for (const attempt of this.#underWay) attempt.outcome = 'interrupted';
    this.#underWay.clear();
  }

  /** Returns the attempt that the entry is about, if any. */
  take(run: string, entry: JournalEntry, state: RunState): AttemptSummary | undefined {
    if (entry.type === 'run_resumed') this.abandon();
    if (entry.type === 'attempt_started') return this.#start(run, entry, state);
    if (entry.type !== 'verdict' && !('attempt' in entry)) return undefined;
    const attempt = this.#byKey.get(entry.type === 'verdict' ? entry.attempt_key : `${run}/${entry.attempt}`);
    if (!attempt) return undefined;

    if (entry.type === 'attempt_finished') this.#finish(attempt, entry, state);
    if (entry.type === 'spent' && entry.cost_usd !== undefined)
      attempt.cost_usd = roundedCost((attempt.cost_usd ?? 0) + entry.cost_usd);
    if (entry.type === 'verdict')
      Object.assign(attempt, { outcome: entry.outcome, symptom: entry.symptom, reason: entry.reason });
    return attempt;
  }

  #start(run: string, entry: JournalEntry & { type: 'attempt_started' }, state: RunState): AttemptSummary {
    const started_at = new Date(entry.at).toISOString();
    const attempt = { run, round: state.round.number, started_at, duration_ms: null, outcome: 'running' };
    this.#byKey.set(`${run}/${entry.attempt}`, attempt);
    this.#logPaths.set(attempt, this.#store.logPath(run, entry.attempt));
    this.#underWay.add(attempt);
    const others = this.#byTarget.get(entry.id);
    if (others) others.push(attempt);
    else this.#byTarget.set(entry.id, [attempt]);
    return attempt;
  }

  #finish(attempt: AttemptSummary, entry: JournalEntry & { type: 'attempt_finished' }, state: RunState): void {
    const { symptom, reason, commit, patch, findings } = entry;
    const awaitsVerdict = kindOf(state) === 'work' && (entry.outcome === 'finished' || entry.outcome === 'failed');
    const outcome = awaitsVerdict ? 'unjudged' : entry.outcome;
    Object.assign(attempt, { outcome, symptom, reason, commit, patch, findings });
    if (this.#underWay.delete(attempt)) attempt.duration_ms = Math.max(0, entry.at - Date.parse(attempt.started_at));
    if (entry.logged) attempt.log = { path: this.#store.logPath(attempt.run, entry.attempt), kept: false };
  }
}
