import * as z from 'zod';
import { type Resolution, resolveAnswers } from '../spec/resolve.ts';
import { hasSteps } from '../spec/runtime.ts';
import type { JsonObject } from '../sys/text/json.ts';
import type { LoadOptions } from '../work/steps/load.ts';
import { summarize } from './interview/summary.ts';

const problem = z.looseObject({ field: z.string(), message: z.string(), line: z.int().optional() });

export const generateReportSchema = z.looseObject({
  ok: z.boolean(),
  files: z.array(z.string()).describe('The doc, the driver and the spec, relative to the current folder.'),
  assumptions: z.array(z.string()),
  errors: z.array(problem),
  open_questions: z.array(
    z.looseObject({ field: z.string(), question: z.string(), proposal: z.array(z.string()).optional() }),
  ),
  warnings: z.array(problem),
  summary: z.string(),
});

/** What generating and `validate` print with `--json`. */
export type AnswersReport = z.output<typeof generateReportSchema>;

export function emptyReport(): AnswersReport {
  return { ok: false, files: [], assumptions: [], errors: [], open_questions: [], warnings: [], summary: '' };
}

/** Resolves answers and checks their `runtime.steps`. The step compiler is loaded only when it is needed. */
export async function checkAnswers(given: JsonObject, options: Omit<LoadOptions, 'frozen'>): Promise<Resolution> {
  const resolution = resolveAnswers(given);
  const { answers, valid, spec } = resolution;
  if (!hasSteps(valid.runtime) && !valid.runtime.uses) return resolution;
  const { errors, warnings } = await (await import('../work/steps/load.ts')).loadSteps(answers, valid.runtime, options);
  return {
    ...resolution,
    spec: errors.length > 0 ? undefined : spec,
    errors: [...resolution.errors, ...errors],
    warnings: [...resolution.warnings, ...warnings],
  };
}

export function reportResolution(report: AnswersReport, resolution: Resolution, root?: string): void {
  report.assumptions = resolution.assumptions;
  report.errors = resolution.errors.map((error) => ({ ...error }));
  report.open_questions = resolution.openQuestions.map((question) => ({ ...question }));
  report.summary = summarize(resolution, {}, root);
}
