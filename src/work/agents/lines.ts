import { StringDecoder } from 'node:string_decoder';

/** The longest line that is kept. A longer event holds a tool's output or an image, which nothing here reads. */
const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** Splits a stream into lines in bounded memory, which `readline` does not do. An overlong line is dropped. */
export function splitLines(onLine: (line: string) => void): { write(chunk: Buffer): void; end(): void } {
  const decoder = new StringDecoder();
  let line: string | undefined = '';

  function end(): void {
    if (line?.trim()) onLine(line);
    line = '';
  }

  function write(chunk: Buffer): void {
    for (const [index, piece] of decoder.write(chunk).split('\n').entries()) {
      if (index > 0) end();
      line = line === undefined || line.length + piece.length > MAX_LINE_LENGTH ? undefined : line + piece;
    }
  }

  return { write, end };
}
