/**
 * Splits a shell's output into jobs. The shell ends each job with a NUL, a secret and a line of status, in the same
 * pipe as the job's output, so the status cannot overtake the last of it.
 */
export function splitAtMarker(
  secret: string,
  onOutput: (chunk: Buffer) => void,
  onMarker: (status: string) => void,
): (chunk: Buffer) => void {
  const marker = Buffer.from(`\0${secret}`);
  let held: Buffer | undefined;

  /** Where the marker starts, or where a start of it is cut off by the end of the chunk. */
  function markerStart(bytes: Buffer): number {
    const whole = bytes.indexOf(marker);
    if (whole >= 0) return whole;
    const last = bytes.lastIndexOf(0);
    const isCutOff = last >= 0 && bytes.subarray(last).equals(marker.subarray(0, bytes.length - last));
    return isCutOff ? last : bytes.length;
  }

  return (chunk) => {
    const bytes = held ? Buffer.concat([held, chunk]) : chunk;
    const start = markerStart(bytes);
    if (start > 0) onOutput(bytes.subarray(0, start));
    const end = bytes.indexOf('\n', start);
    held = end < 0 && start < bytes.length ? bytes.subarray(start) : undefined;
    if (end >= 0) onMarker(bytes.toString('latin1', start + marker.length, end));
  };
}
