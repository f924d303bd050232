import type { Measurer } from '../../measure/measurer.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { CapturedChange } from '../../workspace/capture.ts';
import type { Omissions } from '../../workspace/omissions.ts';
import type { Attempt, Connection } from '../attempt.ts';
import type { VerifyReply } from '../verify-channel.ts';
import type { Worker } from '../workers/worker.ts';

/** The worker's edits, which have not been judged yet. */
export interface Changed {
  kind: 'changed';
  result: AttemptResult;
  change: CapturedChange;
  patch: Buffer;
  omissions: Omissions;
}

/** Whatever the worker did, it did to the world, and not to a tree that could be held back. */
export interface Acted {
  kind: 'acted';
  result: AttemptResult;
}

/** There is nothing to judge. `patch` has any edits that were made all the same. */
export interface Stopped {
  kind: 'stopped';
  result: AttemptResult;
  patch?: Buffer;
}

export type Worked = Changed | Acted | Stopped;

/** Answers a worker's `create-loop verify`. `soFar` gives its work as it stands. */
export type Examiner = (soFar: () => Promise<Changed | Stopped>) => Promise<VerifyReply>;

/** A way to keep a worker apart from the project: one for each value of `runtime.isolation`. */
export interface Isolation {
  /** Where verdicts come from, if that is not simply the project's folder. */
  measurer?: Measurer;
  /** Whether workers get a copy of the ledger, and not the ledger itself. */
  copiesLedger?: boolean;
  work(worker: Worker, attempt: Attempt, examine?: Examiner): Promise<Worked>;
  /** Where attempts outlive the run: waits for one that a killed run had started on this target. */
  rejoin?(id: string, connection: Connection): Promise<Worked>;
  /** Called after the last attempt. Returns a warning if it has left something behind. */
  close?(): Promise<string | undefined>;
  /** Called after a replan, which shows that it was a person who changed the loop's own files. */
  acceptOwnFiles?(): void;
}
