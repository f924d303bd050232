import wrapAnsi from 'wrap-ansi';

const NARROWEST = 20;

/** Breaks lines between words, so that they fit `columns`. Each piece keeps its line's indentation. */
export function wrap(text: string, columns: number): string {
  const wrapLine = (line: string): string => {
    const margin = /^ */.exec(line)?.[0] ?? '';
    const pieces = wrapAnsi(line, Math.max(NARROWEST, columns - margin.length)).split('\n');
    return pieces.map((piece) => margin + piece).join('\n');
  };
  return text.replaceAll('\t', '  ').split('\n').map(wrapLine).join('\n');
}
