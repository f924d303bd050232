import { withoutQuoted } from '../../sys/text/shell-script.ts';

/** Splits `command # words`. Either part may be left out. */
export function splitComment(answer: string): { command?: string; words?: string } {
  const at = withoutQuoted(answer).search(/(?<=^|\s)#[^\n]*$/);
  const [command, words] = at < 0 ? [answer, ''] : [answer.slice(0, at), answer.slice(at + 1)];
  return { command: command.trim() || undefined, words: words.trim() || undefined };
}

/** A warning for words that were typed where a command belongs. */
export function sentenceWarning(answer: string): string | undefined {
  return /^\p{Lu}[\p{L}'’]*(?:[ ,]|$)|^(?:an?|any|the|no) /u.test(answer)
    ? 'That reads like a sentence, and it would be run as a command. To give only words, start with #.'
    : undefined;
}
