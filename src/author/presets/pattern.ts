import { UsageError } from '../../sys/errors.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import { replaceText } from './replace-text.ts';

const PLACEHOLDER = 'OLD_TEXT';

export function searchTextProblem(text: string): string | undefined {
  return text.trim() && !/[\r\n]/.test(text) ? undefined : 'The text to search for must be one line, and not blank.';
}

/** Puts `text` into the `pattern` preset. Without it, the discovery is left as an open question. */
export function withSearchText(answers: JsonObject, text: string | undefined): JsonObject {
  const { target_discovery_command: discovery, ...rest } = answers;
  if (text === undefined) return replaceText(rest, PLACEHOLDER, 'the old text');
  const problem = searchTextProblem(text);
  if (problem) throw new UsageError(`${problem} Example: --preset pattern=oldName`);
  return {
    ...replaceText(rest, PLACEHOLDER, `"${text}"`),
    target_discovery_command: replaceText(discovery, PLACEHOLDER, shellQuote(text)),
  };
}
