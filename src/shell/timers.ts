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
