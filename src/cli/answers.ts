import { type AnswersReport, emptyReport } from '../author/answers.ts';
import { overlay } from '../author/presets/overlay.ts';
import type { Preset } from '../author/presets/preset.ts';
import { blockingProblems } from '../spec/loop.ts';
import { formatProblems } from '../spec/problems.ts';
import { readAnswersFile, readAnswersStream } from '../spec/read.ts';
import type { Resolution } from '../spec/resolve.ts';
import { UsageError } from '../sys/errors.ts';
import type { JsonObject } from '../sys/text/json.ts';
import { printable } from '../sys/text/phrases.ts';
import { printJson, warn } from './output.ts';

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
  if (flags.acceptCriteria) own.success_criteria ??= preset.acceptedCriteria;
  return { preset, own };
}

export const answersFrom = ({ preset, own = {} }: Given): JsonObject => (preset ? overlay(preset.answers, own) : own);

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
