import type { Measurer } from '../../measure/measurer.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Attempt } from '../attempt.ts';

/** Where one attempt's worker runs. */
export interface Workplace {
  /** The attempt as the worker gets it, with its folder and paths leading here. */
  attempt: Attempt;
  /** What the worker changed, or how the attempt ends if there is nothing to land. */
  capture(result: AttemptResult): Promise<Change | AttemptResult>;
  close(): void;
}

/** A worker's change, which is not on the branch yet. */
export interface Change {
  /** Lands it if it passes the gates. */
  submit(): Promise<SubmissionResult>;
}

export interface SubmissionResult extends AttemptResult {
  /** Set if the refusal earns the worker one more try, which is not charged. */
  retry?: Retry;
}

export interface Retry {
  /** For the attempt's log and its evidence. */
  why: string;
  /** Whether the worker starts from its refused change, and not from the tip alone. */
  keepsChange?: boolean;
  /** The files in which it gave other targets findings, which the worker may now edit too. */
  files?: string[];
  /** That change, as a commit. */
  commit?: string;
}

/** A way to keep workers apart from the project: one for each value of `runtime.isolation`. */
export interface Isolation {
  /** Where verdicts come from, if that is not simply the project's folder. */
  measurer?: Measurer;
  /** Whether workers get a copy of the ledger, and not the ledger itself. */
  copiesLedger?: boolean;
  /** Called before each round, so that no worker is paid for a change that could not be judged. */
  prepare?(context: CommandContext, signal: AbortSignal): Promise<void>;
  /** The change that an interrupted attempt on this target had finished. */
  resume?(attempt: Attempt): Promise<Change | undefined>;
  /** A result in place of a workplace ends the attempt before its worker starts. */
  open(attempt: Attempt, retry?: Retry): Promise<Workplace | AttemptResult>;
  /** Called after a replan, which shows that it was a person who changed the loop's own files. */
  acceptOwnFiles?(): void;
  close?(): void;
}

/** A workplace whose files are of no interest afterwards. */
export function withoutChange(attempt: Attempt): Workplace {
  return { attempt, capture: async (result) => result, close() {} };
}

/** For attempts that are made on another machine. */
export const elsewhere: Isolation = { open: async (attempt) => withoutChange(attempt) };
