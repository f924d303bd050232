import type { AttemptResult } from '../exec/attempt-result.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { Loop } from '../spec/loop.ts';

/** The loop as it is now. A replan replaces it. */
export interface CurrentLoop {
  readonly loop: Loop;
}

/** Where one attempt's worker runs. */
export interface Workplace {
  /** The attempt as the worker gets it, with its folder and paths leading here. */
  attempt: Attempt;
  /** What the worker changed, or how the attempt ends if there is nothing to land. */
  capture(result: AttemptResult): Promise<Change | AttemptResult>;
  close(): void | Promise<void>;
}

/** A way to keep workers apart from the project: one for each value of `runtime.isolation`. */
export interface Isolation {
  /** A result in place of a workplace ends the attempt before its worker starts. */
  open(attempt: Attempt): Promise<Workplace | AttemptResult>;
  /** Called after a replan, which shows that it was a person who changed the loop's own files. */
  acceptOwnFiles?(): void;
  close?(): void | Promise<void>;
}

/** A worker's change, which is not on the branch yet. */
export interface Change {
  /** Lands it if it passes the gates. */
  submit(): Promise<AttemptResult & { isConflict?: boolean }>;
}

/** A workplace whose files are of no interest afterwards. */
export function withoutChange(attempt: Attempt, close: Workplace['close'] = () => {}): Workplace {
  return { attempt, capture: async (result) => result, close };
}

/** For attempts that are made on another machine. */
export const elsewhere: Isolation = { open: async (attempt) => withoutChange(attempt) };
