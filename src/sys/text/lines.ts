import { StringDecoder } from 'node:string_decoder';

const END_LENGTH = 200;

/**
 * Splits a stream into lines in bounded memory, which `readline` does not do. Of a line past `maxLength`, only its
 * first and last characters are kept, and go to `onOverlong`.
 */
export function splitLines(
  maxLength: number,
  onLine: (line: string) => void,
  onOverlong?: (ends: string) => void,
): { write(chunk: Buffer): void; end(): void } {
  const decoder = new StringDecoder();
  let line = '';
  let isOverlong = false;

  function end(): void {
    if (isOverlong) onOverlong?.(line);
    else if (line.trim()) onLine(line);
    line = '';
    isOverlong = false;
  }

  function write(chunk: Buffer): void {
    for (const [index, piece] of decoder.write(chunk).split('\n').entries()) {
      if (index > 0) end();
      line += piece;
      isOverlong ||= line.length > maxLength;
      if (isOverlong && line.length > 2 * END_LENGTH) line = line.slice(0, END_LENGTH) + line.slice(-END_LENGTH);
    }
  }

  return { write, end };
}
