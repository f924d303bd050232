import * as z from 'zod';
import { UnreadableOutput } from '../records.ts';
import type { Format } from './format.ts';
import { readDocuments } from './json.ts';

const reportSchema = z.object({
  generalDiagnostics: z.array(
    z.object({
      file: z.string().optional(),
      severity: z.string(),
      message: z.string(),
      rule: z.string().optional(),
      range: z.object({ start: z.object({ line: z.number() }) }).optional(),
    }),
  ),
  summary: z.object({ filesAnalyzed: z.number() }),
});

/** `pyright --outputjson`. Warnings are not findings. */
export const pyright: Format = {
  read(text) {
    const reports = readDocuments(text, reportSchema, "Pyright's JSON", 'Run Pyright with --outputjson.');
    if (reports.some(({ summary }) => summary.filesAnalyzed === 0))
      throw new UnreadableOutput('checked no file.\nCheck where it looks for them.');
    const errors = reports
      .flatMap((report) => report.generalDiagnostics)
      .filter(({ severity }) => severity === 'error');
    return {
      // It counts lines from 0, and has no rule for code that Python itself would refuse.
      findings: errors.map(({ file, range, rule, message }) => ({
        file,
        line: range && range.start.line + 1,
        rule: rule ?? 'syntax-error',
        message,
        fatal: !rule,
      })),
    };
  },
};
