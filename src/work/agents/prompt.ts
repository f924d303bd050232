import { readFileSync } from 'node:fs';
import runtime from 'handlebars/runtime.js';
import template from '../../../templates/prompt.md.hbs';
import type { Assignment } from '../../spec/commands/attempt-files.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { toJson } from '../../sys/text/json.ts';
import { fence } from '../../sys/text/markdown.ts';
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
    target: fence(isBatch ? targets.map((target) => toJson(target)).join('\n') : toJson(targets[0], 2), 'json'),
    patch: patch && fence(patch.slice(0, MAX_PATCH_LENGTH).trimEnd(), 'diff'),
    isPatchCut: patch.length > MAX_PATCH_LENGTH,
    // A model may copy code from it, so its indentation has to be the file's.
    evidence: evidence.trim() && fence(evidence.trim(), 'markdown', { mayIndent: false }),
    canVerify: assignment.verify !== undefined,
    waived: waived.join(', '),
  });
}
