import type { RunWriteMode } from '../spec/schema.ts';
import { roundedCost } from '../state/attempt-result.ts';
import type { Ending, TargetStatus } from '../state/journal/events.ts';
import { creditLanded } from '../state/journal/progress.ts';
import type { RunState } from '../state/journal/state.ts';
import type { Reading, Shift } from '../state/numbers.ts';
import type { RuleCount } from '../sys/text/rule-counts.ts';
import { totalOf } from '../sys/text/rule-counts.ts';

export interface TargetReport {
  /** With `runtime.repositories`: the one that it is in. */
  repository?: string;
  id: string;
  status: TargetStatus;
  /** In this run. */
  attempts: number;
  symptom: string | null;
  reason?: string;
  /** For a resolved target: false if it went away untouched. */
  by_loop?: boolean;
  /** Who resolved it with `takeover`. */
  by_person?: string;
  log?: string;
  commit?: string;
  /** The address of the pull request that has its change. */
  pull_request?: string;
  /** For a target that waits for approval: the patch of what is held. */
  held?: string;
  /** The last change that did not land. */
  patch?: string;
  /** What a diagnosis found. */
  findings?: string;
  /** In a run that only looks: its record in brief, and the end of what each evidence command printed. */
  record?: string;
  evidence?: string;
  /** With a format: the findings that it has left. */
  finding_count?: number;
}

export interface RuleProgress extends RuleCount {
  /** As the run began. */
  before: number;
}

export type NumberReport = Reading & { start_to_end?: Shift };

export const numberReports = ({ numbers, overall }: RunState): NumberReport[] =>
  numbers.map((reading) => ({ ...reading, start_to_end: overall.find(({ name }) => name === reading.name) }));

/** How a run went in one of `runtime.repositories`. */
export interface RepositoryResult
  extends Pick<RunReport, 'exit' | 'reason' | 'rounds' | 'attempts' | 'cost_usd' | 'numbers' | 'warnings'> {
  name: string;
}

/** What `run --json` prints. */
export interface RunReport {
  loop: string;
  write_mode: RunWriteMode;
  exit: number;
  reason: string;
  rounds: number;
  attempts: number;
  cost_usd: number;
  /** With a format: the findings that are left, those that the run began with, and both by rule. */
  finding_count?: number;
  finding_count_before?: number;
  findings_by_rule?: RuleProgress[];
  /** With `improve`. One that a commit may have changed has the run's start against its end. */
  numbers?: NumberReport[];
  /** What qualifies the result, such as that no test guarded the changes. Absent if nothing does. */
  warnings?: string[];
  /** With `--only`: the listed targets that it left out, and how many of those are stuck or blocked. */
  left_out?: { targets: number; needs_person: number };
  /** Those that the run reached. */
  repositories?: RepositoryResult[];
  targets: TargetReport[];
}

function findingCounts({ before, now }: NonNullable<RunState['findings']>): Partial<RunReport> {
  const rules = new Map(before.map(({ rule, count }) => [rule, { rule, count: 0, before: count }]));
  for (const { rule, count } of now) rules.set(rule, { rule, count, before: rules.get(rule)?.before ?? 0 });
  return { finding_count: totalOf(now), finding_count_before: totalOf(before), findings_by_rule: [...rules.values()] };
}

/** For a run that has ended. */
export function runReport(loop: string, writeMode: RunWriteMode, state: RunState, { exit, reason }: Ending): RunReport {
  creditLanded(state);
  const targets = [...state.targets.values()].map(({ number: _, ...target }) => ({
    ...target,
    symptom: target.symptom ?? null,
  }));
  const { round, attempts, costUsd } = state;
  const outside = state.totals?.outside;
  return {
    loop,
    write_mode: writeMode,
    exit,
    reason,
    rounds: round.number,
    attempts,
    cost_usd: roundedCost(costUsd),
    ...(state.findings && findingCounts(state.findings)),
    ...(state.numbers.length > 0 && { numbers: numberReports(state) }),
    ...(state.caveats.size > 0 && { warnings: [...state.caveats] }),
    ...(outside && { left_out: { targets: outside.targets, needs_person: outside.needs_person.length } }),
    targets,
  };
}
