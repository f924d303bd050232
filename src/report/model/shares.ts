import { roundedCost } from '../../state/attempt-result.ts';
import type { AttemptSummary, Share } from '../schema.ts';
import type { Attempts } from './attempts.ts';

const HELPED = ['resolved', 'progressed', 'held'];
const NO_VERDICT = ['running', 'unjudged', 'interrupted', 'infra', 'finished'];

/** Yield, time and cost for each name that `nameOf` gives. An attempt with no verdict has cost something all the same. */
export function sharesBy(attempts: Attempts, nameOf: (attempt: AttemptSummary) => string | undefined): Share[] {
  const shares = new Map<string, Share>();
  for (const { attempt, ms } of attempts.parts()) {
    const name = nameOf(attempt);
    if (name === undefined) continue;
    const share = shares.get(name) ?? { name, tried: 0, helped: 0, duration_ms: 0, cost_usd: null };
    shares.set(name, share);
    const hasHelped = attempt.commit !== undefined || HELPED.includes(attempt.outcome);
    if (hasHelped || !NO_VERDICT.includes(attempt.outcome)) share.tried++;
    if (hasHelped) share.helped++;
    share.duration_ms += ms;
    if (attempt.cost_usd !== undefined) share.cost_usd = roundedCost((share.cost_usd ?? 0) + attempt.cost_usd);
  }
  return [...shares.values()].map((share) => ({ ...share, duration_ms: Math.round(share.duration_ms) }));
}
