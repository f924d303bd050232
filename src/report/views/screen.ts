import truncate from 'cli-truncate';
import wrap from 'wrap-ansi';
import type { Colour, Paint } from '../paint.ts';
import type { Suggestion } from '../schema.ts';
import { clipped, number } from './wording.ts';

export const MAX_ROWS = 8;
const MAX_LINES = 25;

/** A space that wrapping does not break at. It is printed as an ordinary one. */
export const NO_BREAK = '\u00a0';

/** Lines that fit a terminal's width. */
export class Screen {
  readonly lines: string[] = [];
  readonly paint: Paint;
  readonly columns: number;

  constructor(paint: Paint, columns: number) {
    this.paint = paint;
    this.columns = Math.max(20, columns);
  }

  heading(text: string, colour: Colour = 'bold'): void {
    this.lines.push('', this.paint(colour, truncate(text, this.columns)));
  }

  /** Adds text, made safe to print and wrapped. */
  text(text: string, depth: number, colour?: Colour): void {
    const lines = clipped(text, 1500).replaceAll('\t', '  ').split('\n');
    for (const line of lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), '…'] : lines) {
      const margin = /^ {0,8}/.exec(line)?.[0] ?? '';
      const pieces = wrap(line, this.columns - 2 * depth - margin.length, { hard: true }).split('\n');
      for (const piece of pieces) this.row(margin + (colour ? this.paint(colour, piece) : piece), depth);
    }
  }

  /** Adds a line, truncated to the width. It must already be safe to print, and may have colour. */
  row(line: string, depth: number): void {
    this.lines.push(truncate('  '.repeat(depth) + line.replaceAll(NO_BREAK, ' '), this.columns));
  }

  /** Adds a suggested command. It is never truncated or wrapped, so that it can be pasted. */
  suggest({ purpose, command }: Suggestion, depth: number): void {
    this.text(`${purpose}:`, depth, 'dim');
    this.lines.push('  '.repeat(depth + 1) + this.paint('cyan', command));
  }

  /** `countOf` says how many things the items that are left out stand for. */
  list<Item>(items: Item[], show: (item: Item) => void, countOf = (rest: Item[]): number => rest.length): void {
    items.slice(0, MAX_ROWS).forEach(show);
    if (items.length > MAX_ROWS)
      this.text(`and ${number(countOf(items.slice(MAX_ROWS)))} more, in --html and --json`, 1, 'dim');
  }
}
