import * as z from 'zod';
import { nameList, strictObject, text, wholeNumber } from './primitives.ts';

export interface FailRule {
  threshold: number;
  /** Ledger fields whose values make two failures "the same". Always starts with `target`. */
  group_by: string[];
}

export const DEFAULT_FAIL_RULE: FailRule = { threshold: 3, group_by: ['target', 'symptom'] };

const NUMBER_WORDS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];

/**
 * Words that are ignored in a rule. A sentence with any other unknown word is refused, since it might change the
 * meaning.
 */
const FILLER = new Set(
  `a after an and at attempt attempts by combination escalate failed fail fails failure failures for give if in is it
   of on pair per repeated repeats same stop strikes stuck the then time times tries try up when with`.split(/\s+/),
);

/** Ways to say what a stuck target always gets: no more attempts, and a report. */
const CONSEQUENCES = [
  /\b(?:(?:don['’]?t|do not|never) (?:keep |go on )?|stop |no more )(?:retry(?:ing)?|retries|trying)\b/g,
  /\b(?:report(?: it)?|move on|mark(?: it)?(?: as)? stuck|(?:ask|tell|for|to) a (?:human|person))\b/g,
];

const KEY_WORDS = new Map([
  ['target', 'target'],
  ['symptom', 'symptom'],
]);

function numberIn(word: string): number | undefined {
  return /^\d+$/.test(word) ? Number(word) : NUMBER_WORDS.indexOf(word) + 1 || undefined;
}

/** Reads "3 failures on the same (target, symptom) pair". Returns what is unclear, if anything is. */
function readSentence(sentence: string): FailRule | string {
  const bracketed = /\(\s*([\w.]+(?:\s*,\s*[\w.]+)*)\s*\)/.exec(sentence);
  const rest = sentence.replace(bracketed?.[0] ?? '', ' ').toLowerCase();
  const words = CONSEQUENCES.reduce((left, phrase) => left.replace(phrase, ' '), rest.replace(/\s+/g, ' '))
    .split(/(?:[\s,+/;:→⇒—]|[-=]+>|[-–]+(?=\s)|[.!](?=\s|$))+/)
    .filter(Boolean);
  const [threshold, ...otherNumbers] = words.flatMap((word) => numberIn(word) ?? []);
  if (threshold === undefined) return 'names no number.';
  if (otherNumbers.length > 0) return 'names more than one number.';
  if (threshold < 1) return 'allows no attempt.';

  const unclear = words.find((word) => numberIn(word) === undefined && !FILLER.has(word) && !KEY_WORDS.has(word));
  if (unclear) return `is unclear at "${unclear}".`;
  const keys = [...(bracketed?.[1]?.split(/\s*,\s*/) ?? []), ...words.filter((word) => KEY_WORDS.has(word))];
  if (keys.length === 0) return 'does not say which failures count as the same.';
  return { threshold, group_by: keys.map((key) => KEY_WORDS.get(key.toLowerCase()) ?? key) };
}

const sentence = text.transform((value, context): FailRule => {
  const rule = readSentence(value);
  if (typeof rule !== 'string') return rule;
  context.addIssue({ code: 'custom', message: `${JSON.stringify(value)} ${rule}` });
  return z.NEVER;
});

const object = strictObject({
  threshold: wholeNumber(1),
  group_by: nameList(text, { min: 1 }).default(DEFAULT_FAIL_RULE.group_by),
});

export const failRuleSchema = z
  .union([sentence, object])
  .transform(({ threshold, group_by }): FailRule => ({ threshold, group_by: [...new Set(['target', ...group_by])] }));
