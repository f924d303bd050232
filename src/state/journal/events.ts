import type { Answers, RunWriteMode } from '../../spec/schema.ts';
import type { RuleCount } from '../../sys/text/rule-counts.ts';
import type { AttemptResult, Usage } from '../attempt-result.ts';
import type { Checkpoint } from '../checkpoint.ts';
import type { Reading, Shift } from '../numbers.ts';

export const JOURNAL_VERSION = 2;

export type TargetStatus = 'resolved' | 'open' | 'waiting' | 'stuck' | 'blocked';

export type RunActivity = 'running' | 'paused' | 'stopping';

/** Why a target stands as it does. */
export interface Explanation {
  symptom?: string;
  reason?: string;
  /** For a resolved target: false if it went away untouched. */
  by_loop?: boolean;
  /** For a target that a person resolved with `takeover`: their name. `by_loop` is then false. */
  by_person?: string;
  /** The log of the attempt behind this, relative to the root. */
  log?: string;
  /** The address of the pull request that has its change. */
  pull_request?: string;
  /** For a target that waits for approval: the patch of what is held, relative to the root. */
  held?: string;
}

export interface Ending {
  exit: number;
  reason: string;
}

/** What a run goes by, as it stood when the run started or was last replanned. */
export interface FrozenPlan {
  answers?: Answers;
  /** Prompt files, by name. */
  files?: Record<string, string>;
  /** Of the steps. */
  fingerprints?: string[];
}

export interface RunOpening extends FrozenPlan {
  version: number;
  run: string;
  loop: string;
  /** Set for a pilot, whose changes do not land. */
  is_pilot?: boolean;
  /** Set for the run of a loop as a whole, whose targets are its repositories. */
  is_whole?: boolean;
  write_mode: RunWriteMode;
  state_file: string;
  /** Null for unbounded, here and in `rounds_left`. */
  max_rounds: number | null;
  /** The flags that chose its worker and its targets, for a report to repeat. */
  flags?: string[];
  /** For a takeover: who has which target. */
  takeover?: { person: string; id: string };
  /** Where its attempts go, if that is Temporal. */
  fleet?: { address: string; task_queue?: string };
  /** In place of a spec, for `repeat`. */
  prompt?: string;
}

export interface AttemptedTarget {
  id: string;
  /** Its LOOP_ATTEMPT. */
  number: number;
  record?: unknown;
  /** Its findings as the attempt started. */
  finding_count?: number;
  /** The rule that most of them are of. */
  rule?: string;
}

export interface QueuedChange {
  ids: string[];
  base: string;
  commit: string;
  /** The attempts whose queued changes it was made on. */
  parents?: string[];
  symptom?: string;
}

/** What a landed commit did to a target. */
export type Effect = 'removed' | 'progressed';

export interface LandedEffect {
  id: string;
  effect: Effect;
  commit: string;
}

export interface LandingStack {
  commit: string;
  targets: LandedEffect[];
  /** The names of the gates that it passed. */
  gates?: string[];
}

/** The whole list, whatever `--only` or `--limit` chose. */
export interface Totals {
  /** Those that are not resolved. */
  targets: number;
  /** With a format. */
  findings?: number;
  /** With `--only`: those that it leaves out. */
  outside?: { targets: number; needs_person: ({ id: string; status: TargetStatus } & Explanation)[] };
}

/** What a watching run had used before its journal was started anew. It still counts toward the run's limits. */
export interface CarriedOver {
  attempts: number;
  cost_usd: number;
  elapsed_ms: number;
}

/** All that happens in a run. The journal, the progress display and the report each read these. */
export type RunEvent =
  | ({ type: 'run_started' | 'run_resumed' } & RunOpening)
  /** Targets seen for the first time in this run. */
  | { type: 'listed'; ids: string[] }
  | ({ type: 'status'; id: string; status: TargetStatus } & Explanation)
  /** What a run that only looks saw of a target. */
  | { type: 'inspected'; id: string; record: string; evidence?: string }
  | { type: 'round_started'; round: number; targets: number }
  /** The findings of the targets whose count has changed, and of all by rule. */
  | { type: 'counted'; targets: [id: string, count: number][]; by_rule: RuleCount[] }
  /** With `improve`: where every number stands, and at last the run's start against its end. */
  | { type: 'measured'; numbers: Reading[] }
  | { type: 'compared'; shifts: Shift[] }
  /** `others` are the rest of a batch. */
  | ({ type: 'attempt_started'; attempt: number; rung?: number; others?: AttemptedTarget[] } & AttemptedTarget)
  | ({ type: 'attempt_finished'; attempt: number; id: string; logged?: true } & AttemptResult)
  /** All that the attempt now holds of the budget, and has not spent. */
  | { type: 'reserved'; attempt: number; cost_usd: number }
  | ({ type: 'spent'; attempt: number } & Usage)
  | ({ type: 'step'; attempt: number; id: string } & Checkpoint)
  | { type: 'steps_forgotten'; id: string }
  | ({ type: 'replanned'; change: string } & FrozenPlan)
  /** A finished change has entered the landing queue. `symptom` is its worker's. */
  | ({ type: 'queued' } & QueuedChange)
  /** The worker of a refused change has a second try, within the same attempt. */
  | { type: 'retried'; id: string }
  /** A command has ended. The tests include checks and `verify`. */
  | { type: 'timed'; task: 'tests' | 'discovery'; ms: number }
  /** The branch is about to be moved to `commit`. `landed` follows if it was. */
  | ({ type: 'landing' } & LandingStack)
  | { type: 'landed' }
  | ({ type: 'totals' } & Totals)
  /** What has happened so far has its row in the history. */
  | { type: 'recorded' }
  | ({ type: 'carried_over' } & CarriedOver)
  /** No more attempts start in this round, and the failures of `attempts` do not count. */
  | { type: 'outage'; attempts: number[] }
  | { type: 'round_played' }
  | ({ type: 'verdict'; id: string; attempt_key: string; outcome: string } & Explanation)
  | { type: 'round_judged' }
  | { type: 'control'; activity: RunActivity; why?: string }
  | { type: 'budget'; rounds_left: number | null }
  | { type: 'notice'; level: 'info' | 'warning'; text: string; isCaveat?: true }
  /** A suspended run, like a crashed one, is carried on by the next `run`. */
  | ({ type: 'run_finished' | 'run_suspended'; continued_in?: string } & Ending);

export interface Doing {
  text: string;
  until?: number;
  /** The whole length of that wait. */
  ms?: number;
}

/** What a live display wants and the journal does not keep. */
export type PassingEvent =
  | { type: 'reached'; attempt: number; step: string }
  | { type: 'output'; attempt: number; line: string }
  | ({ type: 'doing' } & Doing);

/** `at` is in milliseconds since 1970. */
export type JournalEntry = RunEvent & { at: number };
