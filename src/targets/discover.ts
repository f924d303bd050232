import { LoopError } from '../errors.ts';
import { didNotStart } from '../exec/roles.ts';
import type { CommandResult, CommandRunner } from '../exec/runner.ts';
import type { Confinement } from '../exec/sandbox.ts';
import { Tail } from '../exec/tail.ts';
import type { CommandContext, Variables } from '../exec/variables.ts';
import type { Move } from '../files/relocate.ts';
import { relocateText, relocateValue } from '../files/relocate.ts';
import type { DiscoveryCommand, Spec } from '../spec/schema.ts';
import { formatDuration } from '../text/duration.ts';
import { isObject, toJson } from '../text/json.ts';
import { count, didYouMean, indent, lastLines, oneLine, printable } from '../text/phrases.ts';
import type { Coverage } from './findings.ts';
import { idOf, type Target } from './identity.ts';
import { limitOf, MAX_DISCOVERY_BYTES, MAX_RECORDS } from './limits.ts';
import { readRecords, UnreadableOutput } from './records.ts';

export interface Listing {
  /** By id, in the order of discovery. */
  targets: Map<string, Target>;
  /** Records before dedupe. */
  discovered: number;
  warnings: string[];
  /** Present if a command has a format. */
  coverage?: Coverage;
}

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

interface Captured extends CommandResult {
  stdout: Buffer;
  /** Its last 64 KiB. */
  stderr: string;
}

const STDERR_BYTES = 64 * 1024;
const NOT_STARTED = 'Check that it is installed and on PATH.';

function problemWith(command: DiscoveryCommand, captured: Captured): string | undefined {
  const { exitCode, stdout, stderr } = captured;
  const complained = stderr.trim() !== '';
  if (command.ok_exit_codes.includes(exitCode)) {
    const onlyComplained = exitCode !== 0 && complained && stdout.every((byte) => byte <= 0x20);
    return onlyComplained
      ? `exited ${exitCode} with an error and no output, so it did not start.\n${NOT_STARTED}`
      : undefined;
  }
  if (didNotStart(captured)) return `exited ${exitCode}.\n${NOT_STARTED}`;
  const codes = [...command.ok_exit_codes, exitCode].join(', ');
  return `exited ${exitCode}.\nIf that is how it says "found something" or "found nothing", write it as {run: ..., ok_exit_codes: [${codes}]}.`;
}

/** Runs one discovery command and returns its stdout, or throws if that cannot be trusted. */
export async function runDiscoveryCommand(
  runner: CommandRunner,
  command: DiscoveryCommand,
  { root, context, env, confinement, signal }: DiscoveryOptions,
  limits: { timeoutMs: number; maxBytes: number },
): Promise<Captured> {
  const chunks: Buffer[] = [];
  const stderr = new Tail(STDERR_BYTES);
  let length = 0;
  const onStdout = (chunk: Buffer): void => {
    length += chunk.length;
    if (length > limits.maxBytes)
      throw new DiscoveryError(command, 'took the discovery past 256 MiB.\nAsk it for fewer fields.');
    chunks.push(chunk);
  };
  const { timeoutMs } = limits;
  const options = {
    role: 'discovery',
    confinement,
    cwd: root,
    context,
    env,
    timeoutMs,
    signal,
    onStdout,
    onStderr: stderr.write,
  } as const;
  const result = { ...(await runner.run(command.run, options)), stdout: Buffer.concat(chunks), stderr: stderr.text() };
  const problem = result.timedOut
    ? `timed out after ${formatDuration(limits.timeoutMs)}.\nNarrow it, or raise runtime.discovery_timeout.`
    : problemWith(command, result);
  if (problem) throw new DiscoveryError(command, problem, result.stderr);
  return result;
}

function missingKey(record: unknown, key: string[]): UnreadableOutput {
  const guess = isObject(record) && key.length === 1 ? didYouMean(key.join(), Object.keys(record)) : '';
  return new UnreadableOutput(
    `printed a record without a usable "${key.join('", "')}": ${oneLine(toJson(record), 200)}\n` +
      `If that is an error message, fix its cause. If not, check target_identity_key, or use select to name the array.${guess}`,
  );
}

/** Asks the world what is left. Commands merge in order, and the first record with an id wins. */
export async function discover(runner: CommandRunner, spec: Spec, options: DiscoveryOptions): Promise<Listing> {
  const listing: Listing = { targets: new Map(), discovered: 0, warnings: [] };
  const { root, move } = options;
  const identity = { key: spec.target_identity_key, root: move ? relocateText(root, move) : root };
  const limits = { timeoutMs: spec.runtime.discovery_timeout, maxBytes: MAX_DISCOVERY_BYTES };

  for (const command of spec.target_discovery_command) {
    const startedAt = performance.now();
    const { stdout, stderr } = await runDiscoveryCommand(runner, command, options, limits);
    limits.maxBytes -= stdout.length;
    limits.timeoutMs = Math.max(1, limits.timeoutMs - (performance.now() - startedAt));

    const before = listing.discovered;
    try {
      for (const printed of readRecords(new TextDecoder().decode(stdout), identity.key, command.select)) {
        if (++listing.discovered > MAX_RECORDS) {
          throw new UnreadableOutput(`took the discovery past ${count(MAX_RECORDS, 'record')}.\nNarrow it.`);
        }
        const record = move ? relocateValue(printed, move) : printed;
        const id = idOf(record, identity);
        if (id === undefined) throw missingKey(record, identity.key);
        if (!listing.targets.has(id)) listing.targets.set(id, { id, record });
      }
    } catch (error) {
      throw error instanceof UnreadableOutput ? new DiscoveryError(command, error.message, stderr) : error;
    }
    const listed = listing.discovered - before;
    if (listed === limitOf(command.run)) {
      listing.warnings.push(
        `Discovery listed exactly its limit of ${listed}, so a target pushed off the list would look fixed. Raise the limit in: ${oneLine(command.run)}`,
      );
    }
  }
  return listing;
}
