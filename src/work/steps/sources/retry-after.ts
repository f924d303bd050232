/** A server's mistake, such as a timestamp in place of seconds, must not put a run to sleep for years. */
const MAX_WAIT_MS = 24 * 60 * 60_000;

/** When a `Retry-After` header, of seconds or a date, says to ask again. Undefined if it names no time to come. */
export function retryTime(header: string | null, now: number): number | undefined {
  if (header === null) return undefined;
  const time = /^\d+(\.\d+)?$/.test(header) ? now + Math.ceil(Number(header) * 1000) : Date.parse(header);
  return time > now ? Math.min(time, now + MAX_WAIT_MS) : undefined;
}
