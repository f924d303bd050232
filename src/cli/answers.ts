import { summarize } from '../author/interview/summary.ts';
import { overlay } from '../author/presets/overlay.ts';
import type { Preset } from '../author/presets/preset.ts';
import { blockingProblems } from '../spec/loop.ts';
import { formatProblems } from '../spec/problems.ts';
import { readAnswersFile, readAnswersStream } from '../spec/read.ts';
import type { Resolution } from '../spec/resolve.ts';
import { hasSteps } from '../spec/runtime.ts';
import { UsageError } from '../sys/errors.ts';
import type { JsonObject } from '../sys/text/json.ts';
import { printable } from '../sys/text/phrases.ts';
import type { LoadOptions } from '../work/steps/load.ts';
import { printJson, warn } from './output.ts';
import type { AnswersReport } from './schemas/reports.ts';

export const sourceName = (file: string): string => (file === '-' ? 'stdin' : file);

export async function readAnswers(file: string): Promise<JsonObject> {
  if (file !== '-') return readAnswersFile(file);
  if (process.stdin.isTTY) throw new UsageError('"-" reads answers from a pipe, but stdin is a terminal. Name a file.');
  return readAnswersStream(process.stdin, sourceName(file));
}

export interface AnswerFlags {
  answers?: string;
  preset?: string;
  acceptCriteria?: boolean;
}

export interface Given {
  preset?: Preset;
  /** The user's answers, without the preset's. Undefined if the flags give neither answers nor a preset. */
  own?: JsonObject;
}

export async function readGiven(flags: AnswerFlags): Promise<Given> {
  if (flags.preset === undefined) {
    if (flags.acceptCriteria)
      throw new UsageError('--accept-criteria takes the criteria of a preset. Add --preset NAME.');
    return { own: flags.answers === undefined ? undefined : await readAnswers(flags.answers) };
  }
  const preset = (await import('../author/presets/presets.ts')).loadPreset(flags.preset);
  const own = flags.answers === undefined ? {} : await readAnswers(flags.answers);
  if (flags.acceptCriteria) own.success_criteria ??= preset.criteria;
  return { preset, own };
}

export const answersFrom = ({ preset, own = {} }: Given): JsonObject => (preset ? overlay(preset.answers, own) : own);

export function emptyReport(): AnswersReport {
  return { ok: false, files: [], assumptions: [], errors: [], open_questions: [], warnings: [], summary: '' };
}

/** Runs a command that fills in a report. With `--json`, the report is printed however the command ends. */
export async function reporting(
  { json }: { json?: boolean },
  command: (report: AnswersReport) => Promise<number>,
): Promise<number> {
  const report = emptyReport();
  try {
    const exitCode = await command(report);
    report.ok = exitCode === 0;
    return exitCode;
  } catch (error) {
    const isExplained = report.errors.length + report.open_questions.length > 0;
    if (!isExplained && error instanceof Error) report.errors.push({ field: 'answers', message: error.message });
    throw error;
  } finally {
    if (json) printJson(report);
  }
}

/** Adds the errors and warnings in `runtime.steps`. The step compiler is loaded only when it is needed. */
export async function withStepProblems(
  resolution: Resolution,
  options: Omit<LoadOptions, 'frozen'>,
): Promise<Resolution> {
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

export function reportResolution(report: AnswersReport, resolution: Resolution): void {
  report.assumptions = resolution.assumptions;
  report.errors = resolution.errors.map((error) => ({ ...error }));
  report.open_questions = resolution.openQuestions.map((question) => ({ ...question }));
  report.summary = summarize(resolution);
}

export function reportWarning(report: AnswersReport, field: string, message: string, line?: number): void {
  report.warnings.push({ field, message, line });
  warn(printable(`${line ? `line ${line}: ` : ''}${field}: ${message}`));
}

export function reportWarnings(report: AnswersReport, { warnings }: Resolution): void {
  for (const { field, message, line } of warnings) reportWarning(report, field, message, line);
}

/** An error that lists every mistake and open question. */
export function refusal(source: string, resolution: Resolution): UsageError {
  return new UsageError(printable(formatProblems(source, blockingProblems(resolution))));
}
