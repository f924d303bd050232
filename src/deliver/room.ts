import type { LandSettings } from '../spec/land.ts';
import type { PullCount } from '../state/visits.ts';
import { sumOf } from '../sys/sum.ts';
import { formatTime } from '../sys/text/duration.ts';

const HOUR_MS = 60 * 60_000;

/** What a repository has, and how many more pull requests it would open. It replaces that repository's last claim. */
export interface Claim extends PullCount {
  wanted: number;
}

export interface Grant {
  granted: number;
  /** Why there is no room for more. */
  obstacle: string;
}

/** Asks for room among all the repositories of a loop. */
export type Room = (claim: Claim) => Promise<Grant>;

export const inLastHour = (times: number[], now = Date.now()): number[] => times.filter((at) => at > now - HOUR_MS);

/** How much of a claim `max_open` and `per_hour` allow. `others` are granted their `wanted`, and may open them at any time. */
export function grantRoom(
  { max_open, per_hour = Number.POSITIVE_INFINITY }: Pick<LandSettings, 'max_open' | 'per_hour'>,
  claim: Claim,
  others: Claim[] = [],
  now = Date.now(),
): Grant {
  const all = [claim, ...others];
  const reserved = sumOf(others, ({ wanted }) => wanted);
  const recent = inLastHour(
    all.flatMap(({ openedAt }) => openedAt),
    now,
  ).sort((a, b) => a - b);
  const underCap = max_open - reserved - sumOf(all, ({ open }) => open);
  const underPace = per_hour - reserved - recent.length;
  const oldest = recent.at(-per_hour);
  const until = oldest === undefined ? '' : ` until ${formatTime(new Date(oldest + HOUR_MS).toISOString())}`;
  return {
    granted: Math.max(0, Math.min(claim.wanted, underCap, underPace)),
    obstacle:
      underPace < underCap
        ? `It waits${until}, since land.per_hour is ${per_hour}.`
        : `It waits for room, since land.max_open is ${max_open}.`,
  };
}
