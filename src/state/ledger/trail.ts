import { join } from 'node:path';
import { trailPath } from '../../spec/defaults.ts';
import { AppendFile } from '../../sys/files/append-file.ts';
import { printable } from '../../sys/text/phrases.ts';

const COLUMNS = ['ts', 'phase', 'decision', 'why', 'evidence', 'result'] as const;

export type TrailRow = Record<Exclude<(typeof COLUMNS)[number], 'ts'>, string>;

/** A cell that stays one cell of text in a spreadsheet, which reads a leading `"` as the start of a quoted one. */
function cell(text: string): string {
  const flat = printable(text)
    .replace(/[\t\n\u2028\u2029]/g, ' ')
    .trim();
  return /^[=+\-@"]/.test(flat) ? `'${flat}` : flat;
}

/** The trail: one row a round, for people to audit. */
export class Trail {
  readonly #file: AppendFile;

  constructor(root: string, slug: string) {
    this.#file = new AppendFile(join(root, trailPath(slug)));
  }

  append(row: TrailRow): void {
    if (!this.#file.isInPlace()) this.#file.restore();
    if (this.#file.size() === 0) this.#file.append(COLUMNS.join('\t'));
    const cells = { ts: new Date().toISOString().replace(/\.\d+/, ''), ...row };
    this.#file.append(COLUMNS.map((column) => cell(cells[column])).join('\t'));
  }

  close(): void {
    this.#file.close();
  }
}
