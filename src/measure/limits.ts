export const MAX_DISCOVERY_BYTES = 256 * 1024 * 1024;
export const MAX_RECORDS = 1_000_000;

/** The number after `--limit`, `-L` or SQL's `LIMIT`. */
export function limitOf(command: string): number | undefined {
  const limit = /(?:--limit[= ]\s*|\s-L\s*|\bLIMIT\s+)(\d+)/i.exec(command)?.[1];
  return limit === undefined ? undefined : Number(limit);
}
