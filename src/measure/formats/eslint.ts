import * as z from 'zod';
import type { Finding } from '../../state/target.ts';
import type { Silenced } from '../findings.ts';
import type { Format } from './format.ts';
import { readDocuments } from './json.ts';

const ERROR = 2;

const messageSchema = z.object({
  ruleId: z.string().nullish(),
  severity: z.number(),
  message: z.string(),
  line: z.number().nullish(),
  fatal: z.boolean().optional(),
  suppressions: z.array(z.object({ kind: z.string() })).optional(),
});

const resultsSchema = z.array(
  z.object({
    filePath: z.string(),
    messages: z.array(messageSchema),
    suppressedMessages: z.array(messageSchema).optional(),
  }),
);

/** ESLint names no rule for a syntax error, or for a comment of its own that is unused or wrong. */
function ruleOf({ ruleId, fatal }: z.output<typeof messageSchema>): string {
  return ruleId ?? (fatal ? 'syntax-error' : 'eslint-directive');
}

/** `eslint --format json`. Warnings are not findings. */
export const eslint: Format = {
  read(text) {
    const findings: Finding[] = [];
    const silenced: Silenced[] = [];
    const results = readDocuments(text, resultsSchema, "ESLint's JSON", 'Run ESLint with --format json.').flat();
    for (const { filePath: file, messages, suppressedMessages = [] } of results) {
      for (const entry of messages) {
        if (entry.severity !== ERROR) continue;
        const { line, message, fatal = false } = entry;
        findings.push({ file, line: line ?? undefined, rule: ruleOf(entry), message, fatal });
      }
      for (const entry of suppressedMessages) {
        if (entry.severity !== ERROR) continue;
        const byBaseline = entry.suppressions?.some(({ kind }) => kind === 'file');
        silenced.push({ file, rule: ruleOf(entry), ...(byBaseline && { byBaseline }) });
      }
    }
    return { findings, silenced };
  },
};
