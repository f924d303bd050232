import { stripVTControlCharacters } from 'node:util';
import { closest, distance } from 'fastest-levenshtein';

/** 1999 as "1,999". `toLocaleString` would load locale data, which costs a tenth of a start. */
export const grouped = (amount: number): string => String(amount).replace(/\B(?=(\d{3})+$)/g, ',');

/** `count(2, 'round')` is "2 rounds". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

/** The first `most` of `items`, and then how many more there are. */
export function someOf<Item>(items: Item[], most: number, spell: (item: Item) => string = String): string[] {
  const shown = items.slice(0, most).map((item) => spell(item));
  return items.length > most ? [...shown, `and ${count(items.length - most, 'more', 'more')}`] : shown;
}

export function indent(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

/** Text from a command or a record, made safe for a terminal: no escapes, controls or bidi overrides. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

/** The start of `text`, with the cut marked, and never in the middle of a character. */
export function cutTo(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}

export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = printable(text)
    .replace(/\s*[\n\t]\s*/g, ' ')
    .trim();
  return cutTo(line, maxLength);
}

/** A command on one line. Its lines are parted by semicolons, or they would read as one command's arguments. */
export const commandLine = (command: string, maxLength?: number): string =>
  oneLine(
    command
      .trim()
      .replace(/\s*\\\n\s*/g, ' ')
      .replace(/(?<![\s|&;])\s*\n/g, ';\n'),
    maxLength,
  );

export function lastLines(text: string, amount: number): string {
  return printable(text).trimEnd().split('\n').slice(-amount).join('\n');
}

/** The last line of a chunk of output, for progress. Only the end is decoded, however large the chunk. */
export function lastLineOf(chunk: Buffer): string {
  return lastLines(chunk.subarray(-400).toString(), 1);
}

/** ` Did you mean "x"?` when one of `known` is close to `typed`, else nothing. */
export function didYouMean(typed: string, known: readonly string[], spell = (name: string): string => name): string {
  if (known.length === 0) return '';
  const wanted = typed.toLowerCase();
  const nearest = closest(wanted, known);
  const isNear = distance(wanted, nearest) <= Math.max(2, nearest.length / 3);
  const guess = isNear ? nearest : known.find((name) => wanted.length > 3 && name.includes(wanted));
  return guess ? ` Did you mean "${spell(guess)}"?` : '';
}

/** One shell word that means exactly `text`. A NUL, which no shell word can hold, is replaced. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''").replaceAll('\0', '\uFFFD')}'`;
}
