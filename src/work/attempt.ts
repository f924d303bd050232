import type { Assignment } from '../spec/commands/attempt-files.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Usage } from '../state/attempt-result.ts';
import type { Checkpoint, StepResult } from '../state/checkpoint.ts';
import type { Target } from '../state/target.ts';
import type { Confinement } from '../sys/processes/environment.ts';
import type { WithAllowance } from './agents/budget.ts';
import type { VerifyReply } from './verify-channel.ts';

/** The step of an attempt whose agent waits, in its pane, for a person to type. */
export const WAITS_FOR_INPUT = 'waits for input';

/** What this attempt has finished, or an interrupted one on the same target did. */
export interface Checkpoints {
  get(key: string): StepResult | undefined;
  save(checkpoint: Checkpoint): void | Promise<void>;
  /** The latest. */
  snapshot(): string | undefined;
  /** For when the files that those steps made are gone. */
  forget(): void;
}

export interface Approved {
  /** The absolute paths of its patches. */
  patches: string[];
  /** Whether it is steps that were held, which go on from these files. Otherwise it is the finished change. */
  isUnfinished: boolean;
}

/** The files of an attempt's checkout, as patches. */
export interface CheckoutFiles {
  /** Leaves its change uncommitted. False if it no longer applies. */
  apply(patchFile: string): Promise<boolean>;
  /** The change so far. It can still be had once the attempt has been aborted. */
  patch(): Promise<Buffer>;
}

/** What a worker is to do. It is plain data, so that it can travel to another machine. */
export interface Job extends Assignment {
  /** Unique across runs: `<run>/<serial>`. */
  key: string;
  target: Target;
  batch?: Target[];
  /** Which of `runtime.workers` does it. The default is the first. */
  rung?: number;
  /** In a checkout: the commit that it starts from. */
  base?: string;
  /** A commit whose edits are made in the checkout first, for the worker to carry on from. */
  startFrom?: string;
  /** What a person has approved, which this attempt lands or carries on from. */
  approved?: Approved;
  /** Who does it, if that is a person. */
  person?: string;
}

export interface Slot {
  release(): void;
  take(): Promise<void>;
}

/** How a worker reaches the machine and the run. */
export interface Io {
  runner: CommandRunner;
  cwd: string;
  confinement?: Confinement;
  signal: AbortSignal;
  /** Relative to the loop's root. */
  logFile: string;
  /** Adds to the attempt's log. */
  log(output: Buffer | string): void;
  checkpoints: Checkpoints;
  /** Tells the progress display which step is starting, and any line of output that is not in the log yet. */
  reached(step: string, line?: string): void;
  /** Its place among the `parallel` attempts, which it gives up while its change is queued. */
  slot?: Slot;
  /**
   * For an attempt that has to wait for a worker elsewhere. It waits out a pause, and gives a signal that aborts once the
   * run wants nothing more to start.
   */
  mayStart?(): Promise<AbortSignal>;
  /** Where a change lands. */
  checkout?: CheckoutFiles;
  /** Where a change lands: answers the worker's `create-loop verify`. */
  verify?(): Promise<VerifyReply>;
  /** Journals what has been used since the last call. */
  spend(usage: Usage): void;
  /** Reserves part of the run's `budget_usd`. */
  withAllowance: WithAllowance;
}

export interface Attempt extends Job, Io {}

/** The part of an attempt that connects a worker to the run. */
export type Connection = Pick<
  Attempt,
  'key' | 'signal' | 'logFile' | 'log' | 'spend' | 'checkpoints' | 'reached' | 'mayStart'
>;
