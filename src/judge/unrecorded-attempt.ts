import type { CommandContext } from '../spec/commands/context.ts';
import type { Target } from '../state/target.ts';
import type { Attempt } from '../work/attempt.ts';
import type { Workspace } from '../workspace/workspace.ts';

const ignore = (): undefined => undefined;

/** What the gates need in order to judge a change that no worker is making. Nothing records it, and it pays for no review. */
export function unrecordedAttempt(
  { runner, current }: Workspace,
  { key, targets, waived = [] }: { key: string; targets: [Target, ...Target[]]; waived?: string[] },
  { round = 1, writeMode = 'diagnostic_only', stateFile = '' }: CommandContext,
  signal: AbortSignal,
): Attempt {
  return {
    key,
    target: targets[0],
    batch: targets.length > 1 ? targets : undefined,
    round,
    number: 1,
    writeMode,
    stateFile,
    evidence: '',
    waived: [...waived, 'review'],
    runner,
    cwd: current.loop.root,
    signal,
    logFile: '',
    log: ignore,
    reached: ignore,
    spend: ignore,
    budgetLeftUsd: ignore,
    checkpoints: { get: ignore, save: ignore, snapshot: ignore, forget: ignore },
  };
}
