import type { CommandContext } from '../spec/commands/context.ts';
import { usesForgeLogin, withForgeLogin } from '../spec/commands/forge-login.ts';
import { didNotStart } from '../spec/commands/roles.ts';
import type { CommandResult, CommandRunner } from '../spec/commands/runner.ts';
import { FAILED_LINE } from '../spec/commands/script.ts';
import type { DiscoveryCommand } from '../spec/schema.ts';
import { LoopError } from '../sys/errors.ts';
import type { Move } from '../sys/files/relocate.ts';
import type { Confinement, Variables } from '../sys/processes/environment.ts';
import { Tail } from '../sys/processes/tail.ts';
import { formatDuration } from '../sys/text/duration.ts';
import { indent, lastLines, printable } from '../sys/text/phrases.ts';

export interface DiscoveryOptions {
  /** The folder to run in. */
  root: string;
  /** If `root` is in a copy of the project: how to turn its paths back into the project's. */
  move?: Move;
  confinement?: Confinement;
  context?: CommandContext;
  env?: Variables;
  signal?: AbortSignal;
}

/** The list is unknown, which is never the same as empty. */
export class DiscoveryError extends LoopError {
  constructor({ run }: DiscoveryCommand, problem: string, stderr = '') {
    const said = stderr.trim() && `\nIts stderr:\n${indent(lastLines(stderr, 20))}`;
    super(`Discovery failed: ${printable(run)}\n${indent(`The command ${problem}${said}`)}`);
  }
}

export interface Captured extends CommandResult {
  stdout: Buffer;
  /** Its last 64 KiB. */
  stderr: string;
}

/** What is left of one discovery's allowance. Its commands draw on it in turn. */
export interface Limits {
  timeoutMs: number;
  maxBytes: number;
}

const STDERR_BYTES = 64 * 1024;
const HTTP_CLIENT = /\b(?:curl|wget)\s/;
const NOT_STARTED = 'Check that it is installed and on PATH.';

export function spendBytes(command: DiscoveryCommand, limits: Limits, bytes: number): void {
  limits.maxBytes -= bytes;
  if (limits.maxBytes < 0)
    throw new DiscoveryError(command, 'took the discovery past 256 MiB.\nAsk it for fewer fields.');
}

/** Whether an exit code can mean "found something", as a linter's does, or "found nothing", as a silent grep's does. */
export function mayBeAnswer(run: string, exitCode: number, hasOutput: boolean, stderr: string): boolean {
  // Even in a pipeline that ends in grep, the same code would also come from a server that is down.
  if (HTTP_CLIENT.test(run)) return false;
  return hasOutput || (stderr.trim() === '' && (exitCode === 1 || exitCode === 123));
}

/** What is wrong with an exit code that the command does not allow. */
export function exitProblem(command: DiscoveryCommand, captured: Captured): string {
  const { exitCode } = captured;
  if (didNotStart(captured)) return `exited ${exitCode}.\n${NOT_STARTED}`;
  if (!mayBeAnswer(command.run, exitCode, captured.stdout.length > 0, captured.stderr))
    return `exited ${exitCode}, so the list is unknown.`;
  const codes = [...command.ok_exit_codes, exitCode].join(', ');
  return `exited ${exitCode}.\nIf that is how it says "found something" or "found nothing", write it as {run: ..., ok_exit_codes: [${codes}]}.`;
}

/** Why the output of a command without a format cannot be trusted, if it cannot. */
export function problemWith(command: DiscoveryCommand, captured: Captured): string | undefined {
  const { exitCode, stdout, stderr } = captured;
  if (!command.ok_exit_codes.includes(exitCode)) return exitProblem(command, captured);
  const onlyComplained = exitCode !== 0 && stderr.trim() !== '' && stdout.every((byte) => byte <= 0x20);
  return onlyComplained
    ? `exited ${exitCode} with an error and no output, so it did not start.\n${NOT_STARTED}`
    : undefined;
}

/** Runs one discovery command within the limits, whatever its exit code. `withStderr` appends stderr to stdout. */
export async function capture(
  runner: CommandRunner,
  command: DiscoveryCommand,
  { root, context, env, confinement, signal }: DiscoveryOptions,
  limits: Limits,
  withStderr = false,
): Promise<Captured> {
  const chunks: Buffer[] = [];
  const stderrChunks: Buffer[] = withStderr ? [Buffer.from('\n')] : [];
  const stderr = new Tail(STDERR_BYTES);
  const keep = (kept: Buffer[], chunk: Buffer): void => {
    spendBytes(command, limits, chunk.length);
    kept.push(chunk);
  };
  const { timeoutMs } = limits;
  const startedAt = performance.now();
  const result = await runner.run(command.run, {
    role: 'discovery',
    confinement,
    cwd: root,
    context,
    env: { ...(confinement && usesForgeLogin(command.run, root) && withForgeLogin()), ...env },
    timeoutMs,
    signal,
    onStdout: (chunk) => keep(chunks, chunk),
    onStderr: (chunk) => {
      stderr.write(chunk);
      if (withStderr) keep(stderrChunks, chunk);
    },
  });
  if (result.timedOut) {
    const problem = `timed out after ${formatDuration(timeoutMs)}.\nNarrow it, or raise runtime.discovery_timeout.`;
    throw new DiscoveryError(command, problem, stderr.text());
  }
  // The line's exit code may be one that `ok_exit_codes` allows, but the lines after it have listed nothing.
  if (result.exitCode !== 0 && stderr.text().match(FAILED_LINE))
    throw new DiscoveryError(
      command,
      'stopped at a line that failed.\nIf that line may fail, end it with "|| true".',
      stderr.text(),
    );
  limits.timeoutMs = Math.max(1, timeoutMs - (performance.now() - startedAt));
  return { ...result, stdout: Buffer.concat([...chunks, ...stderrChunks]), stderr: stderr.text() };
}

/** Runs one discovery command and returns its stdout, or throws if that cannot be trusted. */
export async function runDiscoveryCommand(
  runner: CommandRunner,
  command: DiscoveryCommand,
  options: DiscoveryOptions,
  limits: Limits,
): Promise<Captured> {
  const captured = await capture(runner, command, options, limits);
  const problem = problemWith(command, captured);
  if (problem) throw new DiscoveryError(command, problem, captured.stderr);
  return captured;
}
