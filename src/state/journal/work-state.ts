import type { AttemptResult } from '../attempt-result.ts';
import { type Checkpoint, loopsUnderWay } from '../checkpoint.ts';
import type {
  AttemptedTarget,
  Explanation,
  JournalEntry,
  LandedEffect,
  LandingStack,
  QueuedChange,
  RunOpening,
  TargetStatus,
} from './events.ts';
import { newRound, tally } from './round.ts';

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
  record?: string;
  evidence?: string;
  finding_count?: number;
}

export interface StartedAttempt {
  serial: number;
  /** For a batch, the first of `targets`. */
  id: string;
  targets: AttemptedTarget[];
  startedAt: number;
  /** Undefined while its change is queued. */
  workingSince?: number;
  /** Whether its worker has handed in a change, and is not making another. */
  hasChange?: boolean;
  rung: number;
  /** What it holds of the budget. */
  reservedUsd?: number;
  /** Known only while it runs. */
  step?: string;
}

/** How an attempt ended for one of its targets. */
export interface FinishedAttempt extends AttemptedTarget {
  serial: number;
  result: AttemptResult;
  logged: boolean;
}

/** Added up over all that ran at once, so together they may be more than the run took. */
export interface TimeSplit {
  workers_ms: number;
  tests_ms: number;
  discovery_ms: number;
}

/** The part of a run's state that follows its targets, their attempts and their changes. */
export class WorkState {
  opening?: RunOpening;
  round = newRound(0, 0, 'judged');
  attempts = 0;
  costUsd = 0;
  readonly timeSplit: TimeSplit = { workers_ms: 0, tests_ms: 0, discovery_ms: 0 };
  readonly targets = new Map<string, TargetState>();
  readonly counts: Record<TargetStatus, number> = { resolved: 0, open: 0, waiting: 0, stuck: 0, blocked: 0 };
  /** Those of the waiting targets that wait for approval. */
  readonly held = new Set<string>();
  readonly active = new Map<number, StartedAttempt>();
  /** By target. */
  readonly unjudged = new Map<string, FinishedAttempt>();
  /** The finished steps of each target whose attempt is under way or was interrupted, oldest first. */
  readonly checkpoints = new Map<string, Map<string, Checkpoint>>();
  /** By target: the finished changes that have been neither landed nor refused. */
  readonly queued = new Map<string, QueuedChange & { attempt?: number }>();
  /** The stack that is not yet known to have reached the branch. */
  landing?: LandingStack;
  /** By target: what has landed since its last verdict. */
  readonly landed = new Map<string, LandedEffect>();
  readonly commits = new Set<string>();
  /** The time of its last entry. */
  lastAt = 0;

  apply(entry: JournalEntry): void {
    // The workers of a run that crashed ended with it.
    if (entry.type === 'run_resumed') for (const attempt of this.active.values()) this.#stopWork(attempt, this.lastAt);
    this.lastAt = entry.at;

    switch (entry.type) {
      case 'counted':
        for (const [id, amount] of entry.targets) this.#target(id).finding_count = amount;
        break;
      case 'listed':
        for (const id of entry.ids) this.#target(id);
        break;
      case 'status': {
        const { status, symptom, reason, by_loop, by_person, log, pull_request, held } = entry;
        const target = this.#target(entry.id);
        this.counts[target.status]--;
        this.counts[status]++;
        if (status === 'waiting' && held) this.held.add(entry.id);
        else this.held.delete(entry.id);
        if (status === 'resolved') this.landed.delete(entry.id);
        Object.assign(
          target,
          { status, symptom, reason, by_loop, by_person, log, held },
          pull_request && { pull_request },
        );
        break;
      }
      case 'inspected':
        Object.assign(this.#target(entry.id), { record: entry.record, evidence: entry.evidence });
        break;
      case 'attempt_started':
        this.#startAttempt(entry);
        break;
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
        this.#queue(entry);
        break;
      case 'retried': {
        const attempt = this.#attemptOn(entry.id);
        if (attempt) Object.assign(attempt, { workingSince: entry.at, hasChange: false });
        break;
      }
      case 'timed':
        this.timeSplit[`${entry.task}_ms`] += entry.ms;
        break;
      case 'landing':
        this.landing = entry;
        break;
      case 'landed':
        this.#land();
        break;
      case 'reserved':
      case 'spent':
        this.#account(entry);
        break;
      case 'outage':
        this.#excuse(entry);
        break;
      case 'verdict':
        this.unjudged.delete(entry.id);
        this.landed.delete(entry.id);
        if (entry.outcome === 'resolved') this.#forgetWork(entry.id);
        tally(this.round.verdicts, entry.outcome);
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

  #account({ type, attempt: serial, cost_usd = 0 }: JournalEntry & { type: 'reserved' | 'spent' }): void {
    const attempt = this.active.get(serial);
    if (type === 'spent') this.costUsd += cost_usd;
    if (attempt)
      attempt.reservedUsd = type === 'reserved' ? cost_usd : Math.max(0, (attempt.reservedUsd ?? 0) - cost_usd);
  }

  #queue(change: QueuedChange): void {
    const attempt = this.#attemptOn(change.ids[0]);
    if (attempt) {
      this.#stopWork(attempt, this.lastAt);
      attempt.hasChange = true;
    }
    for (const id of change.ids) this.queued.set(id, { ...change, attempt: attempt?.serial });
  }

  #attemptOn(target: string | undefined): StartedAttempt | undefined {
    return [...this.active.values()].find(({ id }) => id === target);
  }

  #stopWork(attempt: StartedAttempt, at: number): void {
    this.timeSplit.workers_ms += Math.max(0, at - (attempt.workingSince ?? at));
    attempt.workingSince = undefined;
  }

  #forgetWork(id: string): void {
    this.checkpoints.delete(id);
    for (const each of this.queued.get(id)?.ids ?? []) this.queued.delete(each);
  }

  #land(): void {
    for (const landed of this.landing?.targets ?? []) {
      this.landed.set(landed.id, landed);
      this.commits.add(landed.commit);
      this.#forgetWork(landed.id);
      // A stack also removes targets that `--only` keeps out of the run.
      const target = this.targets.get(landed.id);
      if (target) target.commit = landed.commit;
    }
    this.landing = undefined;
  }

  #startAttempt({
    attempt: serial,
    at: startedAt,
    id,
    number,
    record,
    finding_count,
    rung = 0,
    others = [],
  }: JournalEntry & { type: 'attempt_started' }): void {
    const targets = [{ id, number, record, finding_count }, ...others];
    for (const attempted of targets) {
      const target = this.#target(attempted.id);
      target.attempts++;
      target.number = attempted.number;
    }
    this.attempts++;
    this.active.set(serial, { serial, id, targets, startedAt, workingSince: startedAt, rung });
  }

  #finishAttempt(entry: JournalEntry & { type: 'attempt_finished' }): void {
    const { attempt: serial, logged = false, retry_at } = entry;
    const started = this.active.get(serial);
    if (!started) return;
    this.active.delete(serial);
    this.#stopWork(started, entry.at);
    if (entry.outcome !== 'interrupted') this.round.workedMs += entry.at - started.startedAt;
    if (retry_at !== undefined) this.round.heldUntil = Math.max(retry_at, this.round.heldUntil ?? 0);
    // The next batch may have other targets, so a batch's steps are not carried on.
    if (started.targets.length > 1) this.checkpoints.delete(started.id);

    const exceptions = new Map(entry.each?.map((result) => [result.id, result]));
    for (const attempted of started.targets) {
      const { id } = attempted;
      const { outcome, symptom, reason, commit, patch, held, isUnsettled } = {
        isUnsettled: false,
        ...(exceptions.get(id) ?? entry),
      };
      this.unjudged.set(id, {
        ...attempted,
        serial,
        result: {
          outcome,
          symptom,
          reason,
          commit,
          patch,
          held,
          halt: entry.halt,
          isRefused: entry.isRefused,
          tried: entry.tried,
          by_person: this.opening?.takeover?.person,
        },
        logged,
      });
      const target = this.#target(id);
      const { findings } = entry;
      if (commit || patch || findings || target.patch)
        Object.assign(target, { commit: commit ?? target.commit, patch, findings });
      if (isUnsettled) this.queued.delete(id);
      if (outcome === 'interrupted') continue;
      if (outcome !== 'infra') this.queued.delete(id);
      // After an outage, a `for_each` goes on from the item that met it.
      if (outcome !== 'infra' || loopsUnderWay(this.checkpoints.get(id)).length === 0) this.checkpoints.delete(id);
      this.round.worked.add(id);
      tally(this.round.outcomes, outcome);
    }
  }

  #excuse({ attempts, at }: JournalEntry & { type: 'outage' }): void {
    const { outcomes } = this.round;
    this.round.heldUntil ??= at;
    for (const { serial, result } of this.unjudged.values()) {
      if (result.outcome !== 'failed' || !attempts.includes(serial)) continue;
      result.outcome = 'infra';
      outcomes.set('failed', (outcomes.get('failed') ?? 1) - 1);
      tally(outcomes, 'infra');
    }
  }
}
