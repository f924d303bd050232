import { wrap } from '../author/interview/wrap.ts';

/** Wraps text that starts `margin` columns into the terminal. Text for a pipe is left as it is. */
export function fitToTerminal(text: string, margin = 0): string {
  const { isTTY, columns } = process.stdout;
  return isTTY && columns ? wrap(text, columns - margin) : text;
}
