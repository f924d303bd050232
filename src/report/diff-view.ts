import { printable } from '../sys/text/phrases.ts';
import type { Paint } from './paint.ts';

function painted(line: string, paint: Paint): string {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return paint('bold', line);
  if (line.startsWith('@@')) return paint('cyan', line);
  if (line.startsWith('+')) return paint('green', line);
  return line.startsWith('-') ? paint('red', line) : line;
}

/** A patch's lines for a terminal. A worker wrote it, so it may hold escapes. */
export function diffLines(patch: string, paint: Paint): string[] {
  return printable(patch)
    .trimEnd()
    .split('\n')
    .map((line) => painted(line, paint));
}
