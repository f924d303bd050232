import type { LimitFunction } from 'p-limit';

/** Waits for a turn under `limit`, and keeps it until the function that it gives is called. */
export function acquire(limit: LimitFunction): Promise<() => void> {
  return new Promise((granted) => void limit(() => new Promise<void>((release) => granted(() => release()))));
}
