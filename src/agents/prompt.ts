import runtime from 'handlebars/runtime.js';
import template from '../../templates/prompt.md.hbs';
import type { Assignment } from '../exec/attempt-files.ts';
import { toJson } from '../text/json.ts';

export interface PromptOptions {
  /** The user's own words. */
  instructions?: string;
  doc: string;
  diagnose: boolean;
  resultFile: string;
}

/** A code block that nothing in `text` can close. */
function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trim()}\n${fence}`;
}

/** The prompt for one target. */
export function renderPrompt({ target, evidence, waived }: Assignment, options: PromptOptions): string {
  return (runtime as typeof Handlebars).template(template)({
    ...options,
    doc: fenced(options.doc, 'markdown'),
    target: fenced(toJson({ id: target.id, record: target.record }, 2), 'json'),
    evidence: evidence.trim() && fenced(evidence, 'markdown'),
    waived: waived.join(', '),
  });
}
