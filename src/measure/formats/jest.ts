import * as z from 'zod';
import { reportOf, type TestResult } from '../tests/results.ts';
import type { Format } from './format.ts';
import { readDocuments } from './json.ts';

const fileSchema = z.object({
  name: z.string(),
  status: z.string(),
  message: z.string().nullish(),
  assertionResults: z.array(
    z.object({
      ancestorTitles: z.array(z.string()),
      title: z.string(),
      status: z.string(),
      failureMessages: z.array(z.string()).nullish(),
    }),
  ),
});

const reportSchema = z.object({ testResults: z.array(fileSchema) });

function casesIn({ name: file, status, message, assertionResults }: z.output<typeof fileSchema>): TestResult[] {
  const cases = assertionResults.map(
    (test): TestResult => ({
      file,
      name: [...test.ancestorTitles, test.title].filter(Boolean).join(' > '),
      status: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
      message: test.failureMessages?.join('\n'),
    }),
  );
  const isExplained = status !== 'failed' || cases.some((test) => test.status === 'failed');
  return isExplained ? cases : [...cases, { file, name: file, status, message: message ?? '', failsToLoad: true }];
}

/** The JSON of `jest --json`, which Vitest's `json` reporter writes too. */
export const jest: Format = {
  read(text) {
    const fix = 'Run Jest with --json, or Vitest with --reporter=json. Add --outputFile, and name that in `report`.';
    const reports = readDocuments(text, reportSchema, "Jest's JSON", fix);
    return reportOf(reports.flatMap(({ testResults }) => testResults).flatMap(casesIn));
  },
};
