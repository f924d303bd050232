import type { Ending, TargetStatus } from '../journal/events.ts';
import type { RunState } from '../journal/state.ts';
import type { RunWriteMode } from '../spec/schema.ts';

export interface TargetReport {
  id: string;
  status: TargetStatus;
  /** In this run. */
  attempts: number;
  symptom: string | null;
  reason?: string;
  /** For a resolved target: false if it went away untouched. */
  by_loop?: boolean;
  log?: string;
  commit?: string;
  /** The last change that did not land. */
  patch?: string;
  findings?: string;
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
  /** What qualifies the result, such as that no test guarded the changes. Absent if nothing does. */
  warnings?: string[];
  targets: TargetReport[];
}

export function runReport(loop: string, writeMode: RunWriteMode, state: RunState, { exit, reason }: Ending): RunReport {
  const targets = [...state.targets.values()].map(({ number: _, ...target }) => ({
    ...target,
    symptom: target.symptom ?? null,
  }));
  const { round, attempts, costUsd } = state;
  return {
    loop,
    write_mode: writeMode,
    exit,
    reason,
    rounds: round.number,
    attempts,
    cost_usd: Number(costUsd.toFixed(6)),
    ...(state.caveats.size > 0 && { warnings: [...state.caveats] }),
    targets,
  };
}
