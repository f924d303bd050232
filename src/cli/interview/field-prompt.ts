import { printable } from '../../sys/text/phrases.ts';
import type { Session } from './session.ts';
import { askText, type TextQuestion } from './text-prompt.ts';

export const NEEDS_ANSWER = 'This one needs an answer.';

interface FieldQuestion extends Omit<TextQuestion, 'hint'> {
  example: string;
  /** Makes the answer optional, and says what happens without one. */
  ifSkipped?: string;
  /** Turns what was typed into the field's value. */
  read?(answer: string): unknown;
}

export const commaList = (answer: string): string[] => answer.split(',').flatMap((part) => part.trim() || []);

/** Asks for one field, starting from its current value, and validates the answer against the spec's schema. */
export async function askField(session: Session, field: string, question: FieldQuestion): Promise<void> {
  const { example, ifSkipped, read = (answer) => answer } = question;
  const present = session.get(field);
  const answer = await askText({
    initial: typeof present === 'string' ? printable(present).trim() : undefined,
    ...question,
    hint: `e.g. ${example}${ifSkipped ? `\nLeave it empty ${ifSkipped}.` : ''}`,
    validate(text) {
      if (!text) return ifSkipped ? undefined : NEEDS_ANSWER;
      return session.preview(field, read(text)).error ?? question.validate?.(text);
    },
  });
  session.set(field, answer ? read(answer) : undefined);
}
