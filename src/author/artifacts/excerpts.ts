import { code, fence } from '../../sys/text/markdown.ts';
import { count, indent } from '../../sys/text/phrases.ts';

const LONGEST_SPAN = 100;

/** Shows the spec's commands as Markdown that follows a colon. One of more than `mostLines` is left to the spec. */
export class Excerpts {
  readonly mostLines: number;

  constructor(mostLines = Number.POSITIVE_INFINITY) {
    this.mostLines = mostLines;
  }

  /** `key` is where the spec has the text. */
  text(text: string | undefined, key: string, language = 'sh'): string | undefined {
    if (text === undefined) return undefined;
    const whole = text.trimEnd();
    const fitsSpan = !/[\n\t]/.test(whole) && (whole.length <= LONGEST_SPAN || this.mostLines <= 1);
    if (fitsSpan) return ` ${code(whole)}`;
    const lines = whole.split('\n').length;
    return lines > this.mostLines
      ? ` the ${count(lines, 'line')} under ${code(key)} in the spec.`
      : `\n\n${fence(whole, language)}`;
  }

  /** Steps are the loop itself, so they are the last to be left out. */
  steps(list: string, key: string): string {
    return this.mostLines > 0 ? `\n\n${list}` : ` those under ${code(key)} in the spec.`;
  }
}

/** An excerpt for the end of a bullet. */
export const underBullet = (excerpt: string | undefined): string | undefined =>
  excerpt?.startsWith('\n') ? `\n\n${indent(excerpt.slice(2))}` : excerpt;
