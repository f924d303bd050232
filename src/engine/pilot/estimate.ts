import { roundedCost } from '../../state/attempt-result.ts';
import { sumOf } from '../../sys/sum.ts';
import { queueCapacity } from '../landing/change-queue.ts';
import type { Settings } from '../settings.ts';

/** One of a pilot's attempts that ran to its end. */
export interface TimedAttempt {
  rung: number;
  targets: number;
  /** Until its worker ended, and from then until its change had been judged. */
  ms: number;
  queuedMs?: number;
  costUsd: number;
}

export interface Measurements {
  samples: TimedAttempt[];
  tried: number;
  fixed: number;
  /** With a format: the findings that it cleared, those that the tried targets had, and those of the whole list. */
  findings?: { cleared: number; tried: number; total: number };
  /** The targets that a real run would work on. */
  total: number;
  /** Time outside attempts, such as the first discovery, which a longer list does not add to. */
  overheadMs: number;
}

export interface Estimate {
  /** The attempts that it rests on. */
  attempts: number;
  targets: number;
  /** The share of the tried targets that were fixed. */
  yield: number;
  fixed: number;
  /** With a format: the findings of those targets, and how many of them would go. */
  findings?: number;
  findings_cleared?: number;
  duration_ms: number;
  /** Zero if the worker reports no cost. */
  cost_usd: number;
}

const sum = (samples: TimedAttempt[], key: keyof TimedAttempt): number => sumOf(samples, (sample) => sample[key]);

/** Scales each rung by the share of the list that would reach it. Undefined if nothing was measured. */
export function estimate(
  { samples, tried, fixed, total, findings, overheadMs }: Measurements,
  { rungs, parallel }: Pick<Settings, 'rungs' | 'parallel'>,
): Estimate | undefined {
  if (samples.length === 0) return undefined;
  const scale = total / tried;
  const durations = rungs.map(({ batch = 1 }, rung) => {
    const own = samples.filter((sample) => sample.rung === rung);
    if (own.length === 0) return 0;
    const attempts =
      batch === 'all' ? own.length : Math.max(own.length, Math.ceil((sum(own, 'targets') * scale) / batch));
    const [workMs, queuedMs] = [sum(own, 'ms') / own.length, sum(own, 'queuedMs') / own.length];
    const working = workMs * Math.ceil(attempts / (batch === 'all' ? 1 : parallel));
    // Workers and gates overlap, so the slower of the two sets the pace.
    return Math.max(working + queuedMs, workMs + queuedMs * Math.ceil(attempts / queueCapacity(parallel)));
  });
  return {
    attempts: samples.length,
    targets: total,
    yield: fixed / tried,
    fixed: Math.round(fixed * scale),
    ...(findings && {
      findings: findings.total,
      findings_cleared: Math.round((findings.cleared / findings.tried) * findings.total),
    }),
    duration_ms: Math.round(overheadMs + sumOf(durations, Number)),
    cost_usd: roundedCost(sum(samples, 'costUsd') * scale),
  };
}
