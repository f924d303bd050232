import { readFileSync } from 'node:fs';
import runtime from 'handlebars/runtime.js';
import template from '../../../templates/prompt.md.hbs';
import type { Assignment } from '../../spec/commands/attempt-files.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { toJson } from '../../sys/text/json.ts';
import type { Attempt } from '../attempt.ts';

const MAX_PATCH_LENGTH = 16_000;

export interface PromptOptions {
  /** The user's own words. */
  instructions?: string;
  /** What the loop asks of an attempt, as Markdown. */
  brief: string;
  diagnose: boolean;
  /** Whether a person has opened the agent, with `takeover`. */
  isTakenOver?: boolean;
  /** Whether it runs in a pane, until it submits. */
  isInteractive?: boolean;
  resultFile: string;
}

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trim()}\n${fence}`;
}

/** The prompt for one target, or a batch. */
export function renderPrompt(assignment: Assignment & Pick<Attempt, 'verify'>, options: PromptOptions): string {
  const { evidence, waived } = assignment;
  const targets = targetsOf(assignment).map(({ id, record }) => ({ id, record }));
  const patch = unlessGone(() => assignment.patch && readFileSync(assignment.patch, 'utf8')) ?? '';
  const isBatch = targets.length > 1;
  return (runtime as typeof Handlebars).template(template)({
    ...options,
    brief: options.brief.trim(),
    batch: isBatch && targets.length,
    // One line a target keeps a large batch readable.
    target: fenced(isBatch ? targets.map((target) => toJson(target)).join('\n') : toJson(targets[0], 2), 'json'),
    patch: patch && fenced(patch.slice(0, MAX_PATCH_LENGTH), 'diff'),
    isPatchCut: patch.length > MAX_PATCH_LENGTH,
    evidence: evidence.trim() && fenced(evidence, 'markdown'),
    canVerify: assignment.verify !== undefined,
    waived: waived.join(', '),
  });
}
