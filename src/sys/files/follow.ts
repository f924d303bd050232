import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

/** Reads the lines that a file has gained since the last call. With `toEnd`, also one that has no line break yet. */
export function lineFollower(path: string): (toEnd?: boolean) => Generator<string> {
  const decoder = new StringDecoder();
  let offset = 0;
  let partial = '';
  return function* newLines(toEnd = false) {
    while (existsSync(path)) {
      const bytes = Buffer.allocUnsafe(64 * 1024);
      const file = openSync(path, 'r');
      const length = readSync(file, bytes, 0, bytes.length, offset);
      closeSync(file);
      if (length === 0) break;
      offset += length;
      const lines = (partial + decoder.write(bytes.subarray(0, length))).split('\n');
      partial = lines.pop() ?? '';
      yield* lines;
    }
    if (toEnd && partial) yield partial;
    if (toEnd) partial = '';
  };
}
