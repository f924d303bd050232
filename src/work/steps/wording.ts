import { toJson } from '../../sys/text/json.ts';
import { code, fence } from '../../sys/text/markdown.ts';

// The pieces of which a step kind makes its description, in Markdown.

/** A sentence, then any blocks that go under it. */
export type Description = [string, ...string[]];

/** Describes the steps inside a step. */
export type ListSteps = (steps: unknown[]) => string;

export const shown = (value: unknown): string => code(typeof value === 'string' ? value : toJson(value));

export const ifGiven = (value: unknown, words: string): string => (value === undefined ? '' : words);

/** A short text goes in the sentence, and a longer one in a block under it. */
export function quoted(text: string, language: string): [inSentence: string, block: string] {
  const content = text.trim();
  return content.includes('\n') ? ['this', fence(content, language)] : [code(content), ''];
}
