import type { Target } from '../targets/identity.ts';
import type { StepResult } from './steps/result.ts';

/** The write mode of a run, once `choose_each_run` has been settled. */
export type RunWriteMode = 'diagnostic_only' | 'worker_owned_writes';

/** What every per-target command is told. Plain data, so it can travel to another machine. */
export interface Assignment {
  target: Target;
  round: number;
  /** Which try this is for the target, counting its failures in earlier runs. */
  number: number;
  writeMode: RunWriteMode;
  stateFile: string;
  /** The evidence and the previous failure, as Markdown. */
  evidence: string;
  /** The checks that a person has waived for this target. */
  waived: string[];
}

export interface Usage {
  /** Absent where the agent does not report one. */
  cost_usd?: number;
  input_tokens: number;
  output_tokens: number;
}

/** A finished step, or a part of one. */
export interface Checkpoint {
  key: string;
  step: string;
  iterations?: string;
  result: StepResult;
  /** In a worktree: a commit of its files as they stood. */
  snapshot?: string;
}

/** What this attempt has finished, or an interrupted one on the same target did. */
export interface Checkpoints {
  get(key: string): StepResult | undefined;
  save(checkpoint: Checkpoint): void | Promise<void>;
  /** The latest. */
  snapshot(): string | undefined;
  /** For when the files that those steps made are gone. */
  forget(): void;
}

export interface Attempt extends Assignment {
  /** Unique across runs: `<run>/<serial>`. */
  key: string;
  cwd: string;
  /** In a worktree: the commit that it started from. */
  base?: string;
  signal: AbortSignal;
  /** Relative to the loop's root. */
  logFile: string;
  /** Adds to the attempt's log. */
  log(output: Buffer | string): void;
  checkpoints: Checkpoints;
  /** Tells the progress display which step is starting, and any line of output that is not in the log yet. */
  reached(step: string, line?: string): void;
  /** Journals what has been used since the last call. */
  spend(usage: Usage): void;
  /** What is left of the run's `budget_usd`, if it has one. */
  budgetLeftUsd(): number | undefined;
}

/** The part of an attempt that connects a worker to the run. */
export type Connection = Pick<Attempt, 'key' | 'signal' | 'logFile' | 'log' | 'spend' | 'checkpoints' | 'reached'>;

/** Something that no other target would escape, such as a failed login. It ends the run. */
export interface Halt {
  exit: number;
  message: string;
  /** Discovery itself may have been tampered with, so the run ends without a last one. */
  tainted?: boolean;
  /** The attempts under way may finish. */
  isGentle?: boolean;
}

/** How an attempt ended. There is no outcome for success: only the world gives that verdict. */
export interface Work {
  outcome: 'finished' | 'failed' | 'blocked' | 'waiting' | 'infra' | 'interrupted';
  /** Short and stable, since failures are counted by it. */
  symptom?: string;
  reason?: string;
  halt?: Halt;
  /** For an outage that every target would meet: no attempt starts before this time, in milliseconds since 1970. */
  retry_at?: number;
  /** The worker itself said that it failed, so its change is not offered for landing. */
  disowned?: boolean;
  /** The commit that landed. */
  commit?: string;
  /** Where a change that did not land is kept, relative to the root. */
  patch?: string;
  /** What a diagnosis found. */
  findings?: string;
}

export interface Worker {
  /** Called before a run writes anything. It throws if the worker cannot work here. */
  check?(): Promise<void>;
  /** Rejects only when `attempt.signal` aborts, or when the run cannot go on. */
  work(attempt: Attempt): Promise<Work>;
  /** For a worker whose attempts outlive the run: waits for one that a killed run had started on this target. */
  rejoin?(id: string, connection: Connection): Promise<Work>;
  /** Called once, after the last attempt. */
  close?(): Promise<void>;
}
