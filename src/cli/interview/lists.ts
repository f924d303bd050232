import { criterionWarning, readOnlyWarning } from '../../author/interview/warnings.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import { type FieldName, isNone } from '../../spec/schema.ts';
import { isObject } from '../../sys/text/json.ts';
import { NEEDS_ANSWER } from './field-prompt.ts';
import type { Session } from './session.ts';
import { askText } from './text-prompt.ts';

interface ListQuestion {
  examples: [first: string, next: string];
  isRequired?: boolean;
  firstItemWarning?(answer: string): string | undefined;
  /** An item may carry a command, and is then the object `{[textKey]: …, [key]: …}`. */
  command?: { textKey: string; key: string; message: string; example: string };
}

function partsOf(item: unknown, { command }: ListQuestion): (string | undefined)[] {
  if (!isObject(item)) return [item as string | undefined];
  return (command ? [item[command.textKey], item[command.key]] : [item.say]) as (string | undefined)[];
}

/** Asks for a list, one item per prompt. Existing items come first, to be kept, edited or removed. */
async function askList(session: Session, field: FieldName, question: ListQuestion): Promise<void> {
  const { examples, isRequired, firstItemWarning, command } = question;
  const earlier = [session.get(field) ?? []].flat().filter((item) => !isNone(item));
  const items: unknown[] = [];
  for (;;) {
    const item = earlier.shift();
    const [initial, initialCommand] = partsOf(item, question);
    const isFirst = items.length === 0;
    const mustAnswer = isRequired && isFirst && earlier.length === 0;
    const ifEmpty = initial ? 'to remove it' : isFirst ? 'for none' : 'to go on';
    const text = await askText({
      message: isFirst ? QUESTIONS[field] : 'Anything else?',
      hint: `e.g. ${examples[isFirst ? 0 : 1]}${mustAnswer ? '' : `\nLeave it empty ${ifEmpty}.`}`,
      initial,
      validate: (answer) => (mustAnswer && (!answer || isNone(answer)) ? NEEDS_ANSWER : undefined),
      warning: isFirst ? firstItemWarning : undefined,
    });
    if (!text || isNone(text)) {
      if (initial) continue;
      return session.set(field, items);
    }
    // A criterion keeps its gates only while it says the same.
    const plain = !command && text === initial ? item : text;
    const withCommand = (run?: string): unknown =>
      command && run ? { [command.textKey]: text, [command.key]: run } : plain;
    session.set(field, [...items, withCommand(initialCommand), ...earlier]);
    const run =
      command &&
      (await askText({
        message: command.message,
        hint: `e.g. ${command.example}\nLeave it empty if there is none.`,
        initial: initialCommand,
        warning: readOnlyWarning,
      }));
    items.push(withCommand(run));
    session.set(field, [...items, ...earlier]);
  }
}

/** Drops the bullets of a pasted list, and the backslash that may end a typed line. */
const criteriaIn = (answer: string): string[] =>
  answer.split('\n').flatMap((line) => line.replace(/^\s*(?:[-*•]|\d+[.)])\s+|\\$/g, '').trim() || []);

export function askCriteria(session: Session): Promise<void> {
  return askList(session, 'success_criteria', {
    examples: ['All required checks pass on the head commit', 'No test was deleted or skipped to get there'],
    isRequired: true,
    firstItemWarning: (criterion) => criterionWarning(criterion, session.resolve().valid.goal ?? ''),
  });
}

/** Asks for all the criteria in one answer, one a line. */
export async function askCriteriaAtOnce(session: Session): Promise<void> {
  const goal = session.resolve().valid.goal ?? '';
  const answer = await askText({
    message: QUESTIONS.success_criteria,
    hint: 'e.g. The tests still pass, and no warning was silenced\nFor more than one, start a new line with Alt-Enter.',
    validate: (text) => (criteriaIn(text).length === 0 || criteriaIn(text).some(isNone) ? NEEDS_ANSWER : undefined),
    warning: (text) => criterionWarning(text, goal),
  });
  session.set('success_criteria', criteriaIn(answer));
}

export function askBlockers(session: Session): Promise<void> {
  return askList(session, 'human_only_blockers', {
    examples: ['A reviewer asks for a design change', 'A secret is missing or has expired'],
    command: {
      textKey: 'reason',
      key: 'when',
      message: 'Which command exits 0 when that applies to a target?',
      example: 'grep -q "do not edit" "$LOOP_TARGET_ID"',
    },
  });
}

export function askEvidence(session: Session): Promise<void> {
  return askList(session, 'evidence_sources', {
    examples: ['Check results (name the richest source first)', 'Review comments'],
    command: {
      textKey: 'name',
      key: 'command',
      message: 'Which command prints that for a target?',
      example: 'gh pr checks "$LOOP_TARGET_ID"',
    },
  });
}
