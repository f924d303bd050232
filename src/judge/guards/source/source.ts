import type { Language } from '../file-kinds.ts';
import { languageOf } from '../file-kinds.ts';
import type { FileVersion } from '../guard.ts';
import type { Span, Token } from './scan.ts';
import { scan } from './scan.ts';

const MAX_LINE_LENGTH = 500;
const OPENER_OF: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** What is left of a piece of code whatever a formatter does to its spaces, quotes and punctuation. */
export const fingerprint = (text: string): string => wordsOf(text).join(' ');

export const isWithin = (offset: number, { start, end }: Span): boolean => start <= offset && offset < end;

function masked(text: string, tokens: Token[]): string {
  let result = '';
  for (const { kind, start, end } of tokens) {
    result += text.slice(result.length, start);
    result +=
      kind === 'string'
        ? `${'"'.padEnd(end - start - 1)}"`.slice(0, end - start)
        : text.slice(start, end).replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
  }
  return result + text.slice(result.length);
}

function bracketPairs(code: string): Map<number, number> {
  const pairs = new Map<number, number>();
  const open: Record<string, number[]> = { '(': [], '[': [], '{': [] };
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    const opener = OPENER_OF[bracket];
    if (opener) pairs.set(open[opener]?.pop() ?? -1, index);
    else open[bracket]?.push(index);
  }
  return pairs;
}

/** One version of a source file, in three views that share their offsets. */
export class Source {
  readonly path: string;
  readonly language: Language | undefined;
  readonly text: string;
  /** The text with its comments blanked. */
  readonly uncommented: string;
  /** The same, with each string blanked too, between two `"` and on one line. */
  readonly code: string;
  readonly comments: Span[];
  #pairs: Map<number, number> | undefined;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
    this.language = languageOf(path, this.text);
    const tokens = scan(this.text, this.language);
    const comments = tokens.filter(({ kind }) => kind === 'comment');
    this.comments = comments;
    this.uncommented = masked(this.text, comments);
    this.code = masked(this.text, tokens);
  }

  /** As `path:line`. */
  placeOf(offset: number): string {
    return `${this.path}:${this.text.slice(0, offset).split('\n').length}`;
  }

  /** Where the line that holds `offset` starts. It looks back only so far, or minified code would take minutes. */
  lineStart(offset: number): number {
    const from = Math.max(0, offset - MAX_LINE_LENGTH);
    return from + this.code.slice(from, offset).lastIndexOf('\n') + 1;
  }

  /** Where the bracket at `offset` is closed. One that is never closed runs to the end. */
  closing(offset: number): number {
    this.#pairs ??= bracketPairs(this.code);
    return this.#pairs.get(offset) ?? this.code.length;
  }

  /** What the sticky `pattern` matches in the code at `offset`. */
  matchAt(pattern: RegExp, offset: number): string | undefined {
    pattern.lastIndex = offset;
    return pattern.exec(this.code)?.[0];
  }

  /** The first of `characters` from `offset` on that is not inside brackets, or the bracket that closes around it. */
  next(characters: string, offset: number): number {
    for (let at = offset; at < this.code.length; at += 1) {
      const character = this.code.charAt(at);
      if (characters.includes(character) || ')]}'.includes(character)) return at;
      if ('([{'.includes(character)) at = this.closing(at);
    }
    return this.code.length;
  }

  /** The arguments or elements in the bracket at `offset`. */
  itemsAt(offset: number): Span[] {
    const items: Span[] = [];
    for (let start = offset + 1; start < this.closing(offset); ) {
      const end = this.next(',', start);
      if (/\S/.test(this.code.slice(start, end))) items.push({ start, end });
      start = end + 1;
    }
    return items;
  }

  /** The body of the Python statement, such as `def` or `try`, whose line holds `offset`. */
  indentedBlock(offset: number): Span {
    const indent = this.matchAt(/[ \t]*/y, this.lineStart(offset)) ?? '';
    const start = this.next(':', offset) + 1;
    let end = this.next('\n', start);
    for (;;) {
      const gap = this.matchAt(/\s*/y, end) ?? '';
      const isInside = gap.length - gap.lastIndexOf('\n') - 1 > indent.length;
      if (!isInside || end + gap.length >= this.code.length) return { start, end };
      end = this.next('\n', end + gap.length + (/[)\]}]/.test(this.code.charAt(end + gap.length)) ? 1 : 0));
    }
  }
}

const sources = new WeakMap<FileVersion, Source>();

/** Each version is scanned once, however many guards read it. A file that is not there reads as empty. */
export function sourceOf(path: string, version: FileVersion | undefined): Source {
  if (!version) return new Source(path, '');
  const source = sources.get(version) ?? new Source(path, version.text);
  sources.set(version, source);
  return source;
}
