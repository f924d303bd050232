import * as z from 'zod';
import type { Format } from './format.ts';
import { readDocuments } from './json.ts';

const optionalText = z
  .string()
  .nullish()
  .transform((value) => value || undefined);

const findingSchema = z
  .object({
    file: optionalText,
    line: z.int().min(0).nullish(),
    rule: z.union([z.string(), z.number().transform(String)]).nullish(),
    message: optionalText,
    fatal: z.boolean().nullish(),
    test: optionalText,
  })
  // An API's {"message": "Bad credentials"} is not a finding.
  .refine(({ file, rule, test }) => Boolean(file || rule || test));

const documentSchema = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(findingSchema));

const FIX =
  'Print objects such as {"file": "a.py", "line": 3, "rule": "no-print", "message": "…"}, in an array or one a line.';

/** Findings as JSON, for a tool that has no reader of its own. */
export const findings: Format = {
  read(text) {
    // One object a line prints nothing when there is none.
    const records = /\S/.test(text) ? readDocuments(text, documentSchema, 'a list of findings', FIX).flat() : [];
    return {
      findings: records.map(({ file, line, rule, message = '', fatal, test }) => ({
        file,
        line: line ?? undefined,
        rule: rule || 'finding',
        message,
        fatal: fatal ?? false,
        test,
      })),
    };
  },
};
