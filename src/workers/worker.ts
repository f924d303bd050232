import type { Target } from '../targets/identity.ts';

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
}

export interface Attempt extends Assignment {
  /** Unique across runs: `<run>/<serial>`. */
  key: string;
  cwd: string;
  signal: AbortSignal;
  /** Adds to the attempt's log. */
  log(output: Buffer | string): void;
}

/** Something that no other target would escape, such as a failed login. It ends the run. */
export interface Halt {
  exit: number;
  message: string;
}

/** How an attempt ended. There is no outcome for success: only the world gives that verdict. */
export interface Work {
  outcome: 'finished' | 'failed' | 'blocked' | 'waiting' | 'infra' | 'interrupted';
  /** Short and stable, since failures are counted by it. */
  symptom?: string;
  reason?: string;
  halt?: Halt;
}

export interface Worker {
  /** Rejects only when `attempt.signal` aborts, or when the run cannot go on. */
  work(attempt: Attempt): Promise<Work>;
  /** Called once, after the last attempt. */
  close?(): Promise<void>;
}
