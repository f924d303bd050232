import { setMaxListeners } from 'node:events';

const TICK_MS = 1000;

/**
 * Calls `action` after `ms` of time awake, and returns a function that cancels it. Counting ticks, not the clock,
 * means that a laptop's night of sleep is not charged to the command that was running.
 */
export function afterAwake(ms: number, action: () => void): () => void {
  let timer: NodeJS.Timeout;
  const tick = (left: number): void => {
    timer = left > TICK_MS ? setTimeout(tick, TICK_MS, left - TICK_MS) : setTimeout(action, left);
  };
  tick(ms);
  return () => clearTimeout(timer);
}

/** Runs `work` with a signal that also aborts after `ms` awake. Resolves to undefined if that is what ended it. */
export async function withDeadline<Result>(
  ms: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  outer.throwIfAborted();
  const inner = new AbortController();
  // Each of a hundred parallel steps may listen to it.
  setMaxListeners(0, inner.signal);
  const passOn = (): void => inner.abort(outer.reason);
  const cancelTimer = afterAwake(ms, () => inner.abort());
  outer.addEventListener('abort', passOn);
  try {
    return await work(inner.signal);
  } catch (error) {
    outer.throwIfAborted();
    if (inner.signal.aborted) return undefined;
    throw error;
  } finally {
    cancelTimer();
    outer.removeEventListener('abort', passOn);
  }
}
