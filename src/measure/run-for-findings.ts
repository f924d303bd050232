import { didNotStart } from '../spec/commands/roles.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { FormatName } from '../spec/formats.ts';
import type { DiscoveryCommand } from '../spec/schema.ts';
import { indent, lastLines } from '../sys/text/phrases.ts';
import {
  type Captured,
  capture,
  DiscoveryError,
  type DiscoveryOptions,
  exitProblem,
  type Limits,
  spendBytes,
} from './command.ts';
import { FORMATS } from './formats/built-in.ts';
import type { Format, Report } from './formats/format.ts';
import { readReport } from './read-report.ts';
import { UnreadableOutput } from './records.ts';
import { type ReportFile, withReportFile } from './report-file.ts';

export type FormattedCommand = DiscoveryCommand & { format: FormatName };

export const isFormatted = (command: DiscoveryCommand): command is FormattedCommand => command.format !== undefined;

/** Why a report that could be read does not fit the exit code, if it does not. */
function mismatch(
  command: FormattedCommand,
  format: Format,
  captured: Captured,
  { findings, numbers = [] }: Report,
  reportFile?: Buffer,
): string | undefined {
  const { exitCode, stdout, stderr } = captured;
  if (!command.ok_exit_codes.includes(exitCode) && !findings.some(({ fatal }) => fatal))
    return exitProblem(command, captured);
  if (exitCode === 0 || findings.length + numbers.length > 0) return undefined;
  const printed = stdout.subarray(-2000).toString().trim();
  const isSilent = printed === '' && stderr.trim() === '' && !reportFile?.toString().trim();
  if (exitCode === 1 && format.exitsOneWhenEmpty && isSilent) return undefined;
  if (didNotStart(captured)) return exitProblem(command, captured);
  const ending =
    printed && !stderr.includes(printed) ? `\nIts output ends:\n${indent(lastLines(printed.slice(-500), 10))}` : '';
  return `exited ${exitCode}, but no finding in the format ${command.format} can be read from it.\nRun it by hand to see why it fails.${ending}`;
}

async function runAndRead(
  runner: CommandRunner,
  command: FormattedCommand,
  options: DiscoveryOptions,
  limits: Limits,
  file?: ReportFile,
): Promise<Required<Report>> {
  const format = await FORMATS[command.format]();
  const captured = await capture(runner, command, options, limits, format.readsStderr && !file);
  const { exitCode, stdout, stderr } = captured;
  const failure = (problem: string): DiscoveryError => new DiscoveryError(command, problem, stderr);
  if (!command.ok_exit_codes.includes(exitCode) && exitCode !== format.fatalExitCode)
    throw failure(exitProblem(command, captured));
  try {
    const written = file?.read((bytes) => spendBytes(command, limits, bytes));
    const report = await readReport(format, written ?? stdout, options);
    const problem = mismatch(command, format, captured, report, written);
    if (problem) throw failure(problem);
    // A test's message may quote whatever a worker's code printed.
    for (const finding of report.findings) finding.message &&= runner.secrets.mask(finding.message);
    return report;
  } catch (error) {
    if (!(error instanceof UnreadableOutput)) throw error;
    if (didNotStart(captured)) throw failure(exitProblem(command, captured));
    throw failure(exitCode === 0 ? error.message : `exited ${exitCode} and ${error.message}`);
  }
}

/** Runs one discovery command that has a format, and returns its report, or throws if that cannot be trusted. */
export function runForFindings(
  runner: CommandRunner,
  command: FormattedCommand,
  options: DiscoveryOptions,
  limits: Limits,
): Promise<Required<Report>> {
  return withReportFile(options.root, command.report, (file) => runAndRead(runner, command, options, limits, file));
}
