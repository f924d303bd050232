import type { CommandContext } from '../exec/variables.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { Target } from '../targets/identity.ts';
import type { CheckoutSite } from './checkout/site.ts';

const ignore = (): undefined => undefined;

/** What the gates need in order to judge a change that no worker is making. Nothing records it, and it pays for no review. */
export function unrecordedAttempt(
  { runner, current }: CheckoutSite,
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
