import * as z from 'zod';
import { DURATION_PATTERN, parseDuration } from '../sys/text/duration.ts';
import { didYouMean } from '../sys/text/phrases.ts';
import { ignoredFailure } from './commands/script.ts';

export const text = z
  .string()
  .trim()
  .min(1, 'is empty.')
  .refine((value) => !value.includes('\0'), 'holds a NUL character.')
  .overwrite((value) => value.replace(/\r\n?/g, '\n'));

/** A command whose failure must not go unnoticed: a gate or a discovery. */
export const decidingCommand = text.superRefine((command, context) => {
  const message = ignoredFailure(command);
  if (message) context.addIssue({ code: 'custom', message });
});

export const wholeNumber = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodInt =>
  z.int().min(min, `must be at least ${min}.`).max(max, `must be at most ${max}.`);

/** Written like `90s`, read as milliseconds. */
export const duration = z
  .string({ error: 'needs a unit: ms, s, m or h.' })
  .trim()
  .toLowerCase()
  .regex(DURATION_PATTERN, 'is not a number with a unit: ms, s, m or h.')
  .transform(parseDuration);

export const positiveDuration = duration.refine((ms) => ms > 0, 'must be longer than zero.');

/** Written like `10/m` or `5/30s`. */
export const rate = z
  .string({ error: 'needs a period, as in 10/m.' })
  .trim()
  .toLowerCase()
  .regex(/^[1-9]\d{0,3} ?\/ ?(?:[1-9]\d{0,3})?[smhd]$/, 'is not a count up to 9999 and a period in s, m, h or d.')
  .transform((written) => {
    const [count, period = ''] = written.split(/ ?\/ ?/);
    return { count: Number(count), periodMs: parseDuration(period.padStart(2, '1')) };
  });

/** One of `values`, in any letter case and with `-` or a space for `_`. */
export function choice<const Values extends readonly [string, ...string[]]>(
  values: Values,
  message = `must be one of ${values.join(', ')}.`,
) {
  const tidy = (value: unknown): unknown =>
    typeof value === 'string' ? value.trim().toLowerCase().replace(/[- ]/g, '_') : value;
  const error = ({ input }: { input?: unknown }): string => message + didYouMean(String(input), values);
  return z.preprocess(tidy, z.enum(values, { error }));
}

/** One item or a list of them, read as a list. */
export function oneOrMany<Item extends z.ZodType>(item: Item, { min = 0 } = {}) {
  const list = z.array(item).min(min, 'needs at least one item.');
  return z.union([item.transform((value) => [value]), list]);
}

/** Names, paths or globs. `a, b` without brackets would be one name, which matches nothing. */
export function nameList(item: z.ZodString = text, options?: { min: number }) {
  const isOne = (name: string): boolean => !/[\n,]|\/\s|\s\*/.test(name.replace(/\{.*\}|\[.*\]/g, ''));
  return oneOrMany(item.refine(isOne, 'looks like several items in one. Write a list, as in [a, b].'), options);
}

/** More than this are not worth reading: the file is of some other kind. */
export const MAX_UNKNOWN_KEYS = 20;

export function unknownKeyMessage(key: string, known: readonly string[]): string {
  return `unknown key "${key}".${didYouMean(key, known) || ` The keys here are ${known.join(', ')}.`}`;
}

/** An object that refuses keys it does not know, and suggests the nearest one. */
export function strictObject<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, MAX_UNKNOWN_KEYS)
            .map((key) => unknownKeyMessage(key, Object.keys(shape)))
            .join(' ')
        : undefined,
  });
}

/** Adds what editors show for a field, and the example that its error messages quote. */
export function field<Schema extends z.ZodType>(schema: Schema, description: string, example: unknown): Schema {
  return schema.meta({ description, examples: [example] });
}

export function exampleOf(schema: z.ZodType): unknown {
  return (schema.meta()?.examples as unknown[] | undefined)?.[0];
}
