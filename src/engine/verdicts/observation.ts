import type { DeliveryState } from '../../deliver/delivery.ts';
import type { Answer } from '../../spec/commands/roles.ts';
import type { Blocker } from '../../spec/schema.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Effect, Explanation, TargetStatus } from '../../state/journal/events.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { Target } from '../../state/target.ts';
import type { Settings } from '../settings.ts';

/** One of the spec's commands, whose answer is needed before anything can be decided. */
export type Question = 'pending' | 'verify' | 'blocker' | 'health';

/** What is known of a target after a fresh discovery. An answer is absent until its question has been asked. */
export interface Observation {
  target: Target;
  isListed: boolean;
  attempt?: Unjudged;
  /** What a commit of this run has done to it since its last verdict. */
  landed?: Effect;
  /** With pull requests. */
  delivery?: DeliveryState;
  /** The id of the run that is looking. */
  run: string;
  now: number;
  rungs: Settings['rungs'];
  pending?: Answer;
  verify?: AttemptResult;
  /** The first blocker whose `when` holds. */
  blocker?: Blocker | 'none' | 'unknown';
  /** Why `health` fails. */
  health?: 'passed' | { outage: string };
  /** Which of those commands could not tell, and its error. */
  unanswered?: string;
}

/** What happens to a target next. */
export interface Decision {
  /** To append to the ledger, in order. One with an `attempt` is that attempt's verdict. */
  rows: LedgerRow[];
  status: TargetStatus;
  why: Explanation;
  /** Whether a worker should get it in the next round. */
  isReady?: boolean;
  /** What it waits for, if that is nothing that this run could see happen. */
  waitsFor?: 'approval' | 'merge' | 'room' | 'dependency';
}

export interface Verdict {
  outcome:
    | 'resolved'
    | 'progressed'
    | 'escalated'
    | 'tried'
    | 'failed'
    | 'blocked'
    | 'waiting'
    | 'held'
    | 'infra'
    | 'interrupted'
    | 'relapsed'
    | 'reset';
  symptom?: string;
  reason?: string;
  by_loop?: boolean;
  by_person?: string;
  /** For `held`: the name that the work is kept under. */
  held?: string;
  /** For `blocked`: it stays so until a person resets it, even if its record changes, or with `refused` even if it leaves the list. */
  final?: boolean;
  refused?: boolean;
  /** For `escalated`: the rung that it moves to. */
  rung?: number;
}
/** An attempt that has ended and has had no verdict, be it this run's or an earlier one's. */
export interface Unjudged {
  key: string;
  result: AttemptResult;
  record?: unknown;
  /** The target's findings as the attempt started. */
  findingCount?: number;
  log?: string;
  /** Whether the ledger already says that it waits. */
  isParked: boolean;
}
