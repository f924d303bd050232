import { indent, oneLine, printable } from './phrases.ts';

const CODE_SPAN = /(?<!`)`[^`]+`(?!`)/g;
const INLINE_MARKUP = /[`*\\~]|<\S|&#?\w+;|\][(:[]|\$.*\$|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u;
const BLOCK_MARKUP = /^(?:>|#+(?: |$)|(?:[-+]|\d+[.)])(?: |$)|[-=|: ]+$)| #+$/;
const LIST_MARKER = /^(?:[-+]|\d{1,9}[.)]) +(?=.*[^- ])/;

const linesOf = (text: string): string[] => printable(text).split(/[\n\u2028\u2029]/);

function backticksAround(text: string, atLeast: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(atLeast, longest + 1));
}

/** A code span that its content cannot end. */
export function code(text: string): string {
  const line = oneLine(linesOf(text).join('\n'));
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

/**
 * A person's words, on one line. Words that Markdown would act on go in a code span, not behind backslashes, so that
 * they read as typed both in the file, where an agent sees them, and on the rendered page.
 */
export function inline(text: string): string {
  const line = oneLine(linesOf(text).join('\n'));
  return INLINE_MARKUP.test(line.replace(CODE_SPAN, ' ')) || BLOCK_MARKUP.test(line) ? code(line) : line;
}

/** The user's text as Markdown, keeping its lines and bullets. */
export function prose(text: string): string {
  return linesOf(text)
    .map((line) => line.trim())
    .map((line) => {
      const marker = LIST_MARKER.exec(line)?.[0] ?? '';
      return (marker && `${marker.trim()} `) + inline(line.slice(marker.length));
    })
    .join('\n');
}

/** A code block that its content cannot end. */
export function fence(text: string, language: string, { mayIndent = true } = {}): string {
  const ticks = backticksAround(text, 3);
  const block = [ticks + language, ...linesOf(text), ticks].join('\n');
  // Indenting keeps a tool that splits the doc on `## ` lines from splitting here. Markdown strips the indent.
  return mayIndent && /^## /m.test(block) ? indent(block) : block;
}

export function listItem(marker: string, text: string): string {
  return `${marker} ${indent(text, ' '.repeat(marker.length + 1)).trimStart()}`;
}
