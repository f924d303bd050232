import { stripVTControlCharacters } from 'node:util';
import wrapAnsi from 'wrap-ansi';

function wrapped(line: string, width: number): string[] {
  const text = line.replaceAll('\t', '    ');
  // Measuring is slow, and most lines plainly fit.
  const plain = stripVTControlCharacters(text);
  if (plain.length <= width && /^[ -~]*$/.test(plain)) return [text];
  const pieces = plain.length > 20 * width ? (plain.match(new RegExp(`.{1,${20 * width}}`, 'gsu')) ?? []) : [text];
  return pieces.flatMap((piece) => wrapAnsi(piece, width, { hard: true, trim: false, wordWrap: false }).split('\n'));
}

/** A text to scroll through. Long lines wrap, so no part of a diff is out of sight. */
export class Pager {
  #lines: string[] = [];
  #wrapped?: { width: number; lines: string[] };
  /** Infinite while it keeps to the end. */
  #top: number;
  #lastTop = 0;

  constructor(startsAt: 'start' | 'end') {
    this.#top = startsAt === 'end' ? Number.POSITIVE_INFINITY : 0;
  }

  setLines(lines: string[]): void {
    if (lines.length === this.#lines.length && lines.every((line, at) => line === this.#lines[at])) return;
    this.#lines = lines;
    this.#wrapped = undefined;
  }

  scroll(by: number): void {
    const top = Math.max(0, Math.min(this.#top, this.#lastTop) + by);
    this.#top = top >= this.#lastTop ? Number.POSITIVE_INFINITY : top;
  }

  page(width: number, height: number): { lines: string[]; top: number; total: number } {
    if (this.#wrapped?.width !== width)
      this.#wrapped = { width, lines: this.#lines.flatMap((line) => wrapped(line, width)) };
    const { lines } = this.#wrapped;
    this.#lastTop = Math.max(0, lines.length - height);
    const top = Math.min(this.#top, this.#lastTop);
    return { lines: lines.slice(top, top + height), top, total: lines.length };
  }
}
