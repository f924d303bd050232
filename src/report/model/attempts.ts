import { roundedCost } from '../../state/attempt-result.ts';
import type { JournalEntry, LandingStack } from '../../state/journal/events.ts';
import type { RunState } from '../../state/journal/state.ts';
import type { Store } from '../../state/store.ts';
import type { AttemptSummary, RunSummary } from '../schema.ts';

export function kindOf({ opening }: RunState): RunSummary['kind'] {
  if (opening?.prompt !== undefined) return 'repeat';
  return opening?.write_mode === 'diagnostic_only' ? 'diagnostic' : 'work';
}

const NO_RESULT = { symptom: undefined, reason: undefined, commit: undefined, patch: undefined };

/** The attempts of several runs, read oldest first, since one run may give its verdict on another's attempt. */
export class Attempts {
  readonly #store: Store;
  /** By key, then by target: a batch is one attempt with a summary for each. */
  readonly #byKey = new Map<string, Map<string, AttemptSummary>>();
  readonly #byTarget = new Map<string, AttemptSummary[]>();
  /**
   * The path of each attempt's log, which may not exist. `verify` can start a log that the journal does not mention.
   */
  readonly #logPaths = new Map<AttemptSummary, string>();
  readonly #underWay = new Set<AttemptSummary>();
  /** How many targets shared each attempt. */
  readonly #sizes = new Map<AttemptSummary, number>();
  #landing?: LandingStack;

  constructor(store: Store) {
    this.#store = store;
  }

  of(id: string): AttemptSummary[] {
    return this.#byTarget.get(id) ?? [];
  }

  logPathOf(attempt: AttemptSummary): string | undefined {
    return this.#logPaths.get(attempt);
  }

  /** Every target's part in every attempt, with the share of its time that falls to that target. */
  *parts(): Generator<{ attempt: AttemptSummary; ms: number }> {
    for (const [attempt, size] of this.#sizes) yield { attempt, ms: (attempt.duration_ms ?? 0) / size };
  }

  readonly isShared = (attempt: AttemptSummary): boolean => (this.#sizes.get(attempt) ?? 1) > 1;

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
    if (entry.type === 'landing') this.#landing = entry;
    if (entry.type === 'landed') this.#land();
    if (entry.type === 'attempt_started') return this.#start(run, entry, state);
    if (entry.type !== 'verdict' && !('attempt' in entry)) return undefined;
    const summaries = this.#byKey.get(entry.type === 'verdict' ? entry.attempt_key : `${run}/${entry.attempt}`);
    if (!summaries) return undefined;

    if (entry.type === 'attempt_finished') {
      const exceptions = new Map(entry.each?.map((result) => [result.id, result]));
      for (const [id, attempt] of summaries)
        this.#finish(attempt, { ...entry, ...(exceptions.has(id) && NO_RESULT), ...exceptions.get(id) }, state);
    } else if (entry.type === 'spent' && entry.cost_usd !== undefined) {
      const share = entry.cost_usd / summaries.size;
      for (const attempt of summaries.values()) attempt.cost_usd = roundedCost((attempt.cost_usd ?? 0) + share);
    } else if (entry.type === 'verdict') {
      Object.assign(summaries.get(entry.id) ?? {}, {
        outcome: entry.outcome,
        symptom: entry.symptom,
        reason: entry.reason,
        findings_after: state.targets.get(entry.id)?.finding_count,
      });
    }
    return summaries.values().next().value;
  }

  /** A commit is known to have landed before its attempt ends, and a crash may come between. */
  #land(): void {
    for (const { id, commit } of this.#landing?.targets ?? []) {
      const attempt = this.of(id).at(-1);
      if (attempt && this.#underWay.has(attempt)) Object.assign(attempt, { commit, gates: this.#landing?.gates });
    }
  }

  #start(run: string, entry: JournalEntry & { type: 'attempt_started' }, state: RunState): undefined {
    const started_at = new Date(entry.at).toISOString();
    const summaries = new Map<string, AttemptSummary>();
    const targets = [entry, ...(entry.others ?? [])];
    for (const { id, rule, finding_count } of targets) {
      const { rung } = entry;
      const attempt = {
        run,
        round: state.round.number,
        started_at,
        duration_ms: null,
        outcome: 'running',
        rung,
        rule,
        findings_before: finding_count,
      };
      this.#sizes.set(attempt, targets.length);
      summaries.set(id, attempt);
      this.#logPaths.set(attempt, this.#store.logPath(run, entry.attempt));
      this.#underWay.add(attempt);
      if (!this.#byTarget.get(id)?.push(attempt)) this.#byTarget.set(id, [attempt]);
    }
    this.#byKey.set(`${run}/${entry.attempt}`, summaries);
  }

  #finish(attempt: AttemptSummary, entry: JournalEntry & { type: 'attempt_finished' }, state: RunState): void {
    const { symptom, reason, commit, patch, findings, tried } = entry;
    // A worker that failed may have fixed its target all the same, but not with a change that was refused.
    const mayHaveHelped = entry.outcome === 'finished' || (entry.outcome === 'failed' && !patch);
    const awaitsVerdict = kindOf(state) === 'work' && mayHaveHelped;
    const outcome = awaitsVerdict ? 'unjudged' : entry.outcome;
    Object.assign(attempt, { outcome, symptom, reason, commit: commit ?? attempt.commit, patch, findings, tried });
    if (this.#underWay.delete(attempt)) attempt.duration_ms = Math.max(0, entry.at - Date.parse(attempt.started_at));
    if (entry.logged) attempt.log = { path: this.#store.logPath(attempt.run, entry.attempt), kept: false };
  }
}
