import type { AttemptResult } from '../exec/attempt-result.ts';
import type { Checkpoint } from './attempt.ts';
import type {
  Ending,
  Explanation,
  JournalEntry,
  LandedEffect,
  LandingStack,
  QueuedChange,
  RunActivity,
  RunOpening,
  TargetStatus,
} from './events.ts';

export interface TargetState extends Explanation {
  id: string;
  status: TargetStatus;
  /** In this run. */
  attempts: number;
  /** LOOP_ATTEMPT of the latest one. */
  number: number;
  commit?: string;
  patch?: string;
  findings?: string;
}

export interface StartedAttempt {
  serial: number;
  id: string;
  startedAt: number;
  record?: unknown;
}

export interface FinishedAttempt extends StartedAttempt {
  result: AttemptResult;
  logged: boolean;
}

export interface RoundState {
  number: number;
  /** playing: attempts may start. played: they await their verdicts. judged: it is over. */
  phase: 'playing' | 'played' | 'judged';
  size: number;
  /** Targets whose attempt in this round ran to its end. */
  worked: Set<string>;
  outcomes: Map<string, number>;
  verdicts: Map<string, number>;
  /** Set by an outage that every target would meet, which ends the round. */
  heldUntil?: number;
}

const newRound = (number: number, size: number, phase: RoundState['phase']): RoundState => ({
  number,
  size,
  phase,
  worked: new Set(),
  outcomes: new Map(),
  verdicts: new Map(),
});

const tally = (counts: Map<string, number>, key: string): void => void counts.set(key, (counts.get(key) ?? 0) + 1);

/** The fold of a run's events. A live run and a replayed journal go through the same code. */
export class RunState {
  opening?: RunOpening;
  ending?: Ending & { isFinal: boolean };
  activity: RunActivity = 'running';
  round = newRound(0, 0, 'judged');
  roundsLeft: number | null = null;
  /** Rounds in a row in which everything waited, and in which everything was `infra`. */
  quietRounds = 0;
  outageRounds = 0;
  attempts = 0;
  costUsd = 0;
  /** Time spent running, without the gaps between a crash and the next start. */
  elapsedMs = 0;
  readonly targets = new Map<string, TargetState>();
  readonly counts: Record<TargetStatus, number> = { resolved: 0, open: 0, waiting: 0, stuck: 0, blocked: 0 };
  readonly active = new Map<number, StartedAttempt>();
  /** By target. */
  readonly unjudged = new Map<string, FinishedAttempt>();
  /** The finished steps of each target whose attempt is under way or was interrupted, oldest first. */
  readonly checkpoints = new Map<string, Map<string, Checkpoint>>();
  /** By target: the finished changes that have been neither landed nor refused. */
  readonly queued = new Map<string, QueuedChange>();
  /** The stack that is not yet known to have reached the branch. */
  landing?: LandingStack;
  /** By target: what has landed since its last verdict. */
  readonly landed = new Map<string, LandedEffect>();
  /** Warnings that qualify the run's result. */
  readonly caveats = new Set<string>();
  #lastAt = 0;

  apply(entry: JournalEntry): void {
    const followsGap = entry.type === 'run_started' || entry.type === 'run_resumed' || entry.type === 'replanned';
    if (!followsGap) this.elapsedMs += Math.max(0, entry.at - this.#lastAt);
    this.#lastAt = entry.at;

    switch (entry.type) {
      case 'run_started':
      case 'run_resumed':
        if (entry.max_rounds !== this.opening?.max_rounds) this.roundsLeft = entry.max_rounds;
        this.opening = entry;
        this.ending = undefined;
        this.activity = 'running';
        break;
      case 'listed':
        for (const id of entry.ids) this.#target(id);
        break;
      case 'status': {
        const { status, symptom, reason, by_loop, log } = entry;
        const target = this.#target(entry.id);
        this.counts[target.status]--;
        this.counts[status]++;
        if (status === 'resolved') this.landed.delete(entry.id);
        Object.assign(target, { status, symptom, reason, by_loop, log });
        break;
      }
      case 'round_started':
        this.round = newRound(entry.round, entry.targets, 'playing');
        if (this.roundsLeft) this.roundsLeft--;
        break;
      case 'attempt_started': {
        const target = this.#target(entry.id);
        target.attempts++;
        target.number = entry.number;
        this.attempts++;
        this.active.set(entry.attempt, {
          serial: entry.attempt,
          id: entry.id,
          startedAt: entry.at,
          record: entry.record,
        });
        break;
      }
      case 'attempt_finished':
        this.#finishAttempt(entry);
        break;
      case 'step':
        this.checkpoints.set(entry.id, (this.checkpoints.get(entry.id) ?? new Map()).set(entry.key, entry));
        break;
      case 'steps_forgotten':
        this.checkpoints.delete(entry.id);
        break;
      case 'queued':
        for (const id of entry.ids) this.queued.set(id, entry);
        break;
      case 'landing':
        this.landing = entry;
        break;
      case 'landed':
        this.#land();
        break;
      case 'notice':
        if (entry.isCaveat) this.caveats.add(entry.text);
        break;
      case 'replanned': {
        const { answers, files, fingerprints } = entry;
        this.opening &&= { ...this.opening, answers, files, fingerprints };
        break;
      }
      case 'spent':
        this.costUsd += entry.cost_usd ?? 0;
        break;
      case 'round_played':
        this.#endRound();
        break;
      case 'verdict':
        this.unjudged.delete(entry.id);
        this.landed.delete(entry.id);
        if (entry.outcome === 'resolved') this.#forgetWork(entry.id);
        tally(this.round.verdicts, entry.outcome);
        break;
      case 'round_judged':
        this.round.phase = 'judged';
        break;
      case 'control':
        this.activity = entry.activity;
        break;
      case 'budget':
        this.roundsLeft = entry.rounds_left;
        break;
      case 'run_finished':
      case 'run_suspended':
        this.ending = { exit: entry.exit, reason: entry.reason, isFinal: entry.type === 'run_finished' };
        break;
    }
  }

  #target(id: string): TargetState {
    let target = this.targets.get(id);
    if (!target) {
      target = { id, status: 'open', attempts: 0, number: 0 };
      this.targets.set(id, target);
      this.counts.open++;
    }
    return target;
  }

  #forgetWork(id: string): void {
    this.checkpoints.delete(id);
    this.queued.delete(id);
  }

  #land(): void {
    for (const landed of this.landing?.targets ?? []) {
      this.landed.set(landed.id, landed);
      this.#forgetWork(landed.id);
      // A stack also removes targets that `--only` keeps out of the run.
      const target = this.targets.get(landed.id);
      if (target) target.commit = landed.commit;
    }
    this.landing = undefined;
  }

  #finishAttempt(entry: JournalEntry & { type: 'attempt_finished' }): void {
    const { attempt, id, logged, outcome, symptom, reason, commit, patch, findings, retry_at } = entry;
    const started = this.active.get(attempt);
    if (!started) return;
    this.active.delete(attempt);
    const { serial, startedAt, record } = started;
    this.unjudged.set(id, {
      serial,
      id,
      startedAt,
      record,
      result: { outcome, symptom, reason, commit, patch },
      logged: logged ?? false,
    });
    const target = this.#target(id);
    if (commit || patch || findings || target.patch)
      Object.assign(target, { commit: commit ?? target.commit, patch, findings });
    if (retry_at !== undefined) this.round.heldUntil = Math.max(retry_at, this.round.heldUntil ?? 0);
    if (outcome === 'interrupted') return;
    if (outcome !== 'infra') this.queued.delete(id);
    this.checkpoints.delete(id);
    this.round.worked.add(id);
    tally(this.round.outcomes, outcome);
  }

  #endRound(): void {
    const { outcomes, worked, size, heldUntil } = this.round;
    const wasCutShort = heldUntil !== undefined && worked.size < size;
    const infra = outcomes.get('infra') ?? 0;
    const isOutage = infra > 0 && outcomes.size === 1;
    const isQuiet = infra + (outcomes.get('waiting') ?? 0) === worked.size;
    this.round.phase = 'played';
    this.quietRounds = isQuiet ? this.quietRounds + 1 : 0;
    this.outageRounds = isOutage ? this.outageRounds + 1 : 0;
    if ((isOutage || wasCutShort) && this.roundsLeft !== null) this.roundsLeft++;
  }
}
