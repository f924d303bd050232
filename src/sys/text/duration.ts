const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;

export const DURATION_PATTERN = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

/** Milliseconds in `250ms`, `90s`, `5m`, `2h` or `7d`; NaN for anything else. */
export function parseDuration(text: string): number {
  const [, amount, unit] = DURATION_PATTERN.exec(text) ?? [];
  return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
}

/** A length of time for reading: `250ms`, `42s`, `5m`, `1h 30m`. */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return seconds % 60 ? `${minutes}m ${seconds % 60}s` : `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
}

const MAX_BACKOFF_MS = 15 * UNIT_MS.m;

/** An exponential backoff: `ms` doubled `times` times, up to 15 minutes. */
export function doubled(ms: number, times: number): number {
  return Math.min(ms * 2 ** Math.min(times, 30), MAX_BACKOFF_MS);
}

/** An ISO time, to the minute. */
export const formatTime = (time: string | null): string =>
  time ? `${time.slice(0, 16).replace('T', ' ')} UTC` : 'an unknown time';
