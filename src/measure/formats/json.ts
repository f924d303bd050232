import type * as z from 'zod';
import { fieldName } from '../../spec/problems.ts';
import { toJson } from '../../sys/text/json.ts';
import { jsonValues, UnreadableOutput } from '../records.ts';
import { notA } from './format.ts';

/** The JSON documents in `text`, of which there must be at least one, each checked against `schema`. */
export function readDocuments<Document>(
  text: string,
  schema: z.ZodType<Document>,
  expected: string,
  fix: string,
): Document[] {
  if (!/^\s*[[{]/.test(text)) throw notA(expected, text, fix);
  return Array.from(jsonValues(text, 'Send log lines to stderr.'), (value) => {
    const { data, error } = schema.safeParse(value);
    if (!error) return data;
    const [issue] = error.issues;
    if (!issue?.path.length) throw notA(expected, toJson(value), fix);
    throw new UnreadableOutput(
      `gave JSON that is not ${expected}: ${fieldName(issue.path)} is missing or not valid.\n${fix}`,
    );
  });
}

/** Like `readDocuments`, for a tool that prints one object a line among lines of other text, which are passed over. */
export function readJsonLines<Line>(text: string, schema: z.ZodType<Line>, expected: string, fix: string): Line[] {
  const lines = text.split('\n').flatMap((line) => {
    try {
      return line.startsWith('{') ? (schema.safeParse(JSON.parse(line)).data ?? []) : [];
    } catch {
      return [];
    }
  });
  if (lines.length === 0) throw notA(expected, text, fix);
  return lines;
}
