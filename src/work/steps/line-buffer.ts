const MAX_HELD_BYTES = 1024 * 1024;

/** Buffers output into whole lines, so that those of stdout, stderr and parallel steps do not mix. */
export function lineBuffer(onLines: (lines: Buffer) => void): { write(chunk: Buffer): void; flush(): void } {
  let held: Buffer = Buffer.alloc(0);
  function release(length: number): void {
    if (length > 0) onLines(held.subarray(0, length));
    held = held.subarray(length);
  }
  return {
    write(chunk) {
      held = Buffer.concat([held, chunk]);
      const wholeLines = Math.max(held.lastIndexOf('\n'), held.lastIndexOf('\r')) + 1;
      release(held.length - wholeLines > MAX_HELD_BYTES ? held.length : wholeLines);
    },
    flush: () => release(held.length),
  };
}
