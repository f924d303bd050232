import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { pipeline, type Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { codeOf, LoopError } from '../errors.ts';
import type { Variables } from './environment.ts';
import type { Pipe, Pipes } from './pipes.ts';
import type { Limits } from './process-tree.ts';
import { ProcessTree } from './process-tree.ts';
import type { Receipt } from './receipt.ts';
import { withReceipt } from './receipt.ts';
import { signalGroup } from './terminate.ts';

/** How long what a command left running, such as a `tee`, has to finish by itself. */
const LINGER_MS = 500;
const POLL_MS = 10;
const CANNOT_EXECUTE = 126;

export interface OutputHandlers {
  /** An error that it throws ends the command, and is thrown on. */
  onStdout: (chunk: Buffer) => void;
  /** Without it, stderr is merged into stdout. */
  onStderr?: (chunk: Buffer) => void;
}

export interface BashOptions extends OutputHandlers, Limits {
  cwd: string;
  /** The whole environment, which holds `tag`. */
  env: Variables;
  tag: string;
  /** A file to give as stdin, which is otherwise closed. */
  stdinFile?: string;
  /** Or a stream, for a command that is talked to while it runs. */
  stdinStream?: Readable;
  receipt?: Receipt;
  /** The program, with its arguments, to run bash under. */
  wrapper?: string[];
}

function spawnBash(
  command: string,
  { cwd, env, stdinFile, stdinStream, receipt, wrapper = [] }: BashOptions,
  pipes: Pipe[],
): ChildProcess {
  const [stdout, stderr = stdout] = pipes.map(({ descriptor }) => descriptor);
  const stdin = stdinFile === undefined ? (stdinStream ? 'pipe' : 'ignore') : openSync(stdinFile, 'r');
  try {
    const [program = 'bash', ...args] = [
      ...wrapper,
      'bash',
      '--norc',
      '-o',
      'pipefail',
      '-c',
      ...(receipt ? withReceipt(command, receipt) : [command]),
    ];
    const stdio: StdioOptions = receipt ? [stdin, stdout, 'ignore', 'pipe'] : [stdin, stdout, stderr];
    const child = spawn(program, args, { cwd, env, stdio, detached: true });
    // A command may end without reading it.
    if (stdinStream && child.stdin) pipeline(stdinStream, child.stdin, () => {});
    const acknowledgement = child.stdio?.[3] as Socket | undefined;
    acknowledgement?.on('error', () => {}).once('data', () => acknowledgement.write('\n'));
    return child;
  } finally {
    if (typeof stdin === 'number') closeSync(stdin);
  }
}

async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

/** Whether the output ends and the process group empties without help. */
async function endsByItself(group: number, pipes: Pipe[]): Promise<boolean> {
  const hasEnded = (): boolean => pipes.every(({ output }) => output.readableEnded) && !signalGroup(group, 0);
  if (!hasEnded()) await nextTurn();
  for (let waited = 0; waited < LINGER_MS && !hasEnded(); waited += POLL_MS) await sleep(POLL_MS);
  return hasEnded();
}

/** A missing folder or an oversized variable fails this command alone. Any other cause would fail them all. */
function failedToStart(error: unknown, { cwd, onStdout, onStderr = onStdout }: BashOptions): Exit {
  const isTooLarge = codeOf(error) === 'E2BIG';
  if (!isTooLarge && existsSync(cwd)) {
    throw codeOf(error) === 'ENOENT' ? new LoopError('bash did not start. Put it on PATH.') : error;
  }
  onStderr(Buffer.from(isTooLarge ? 'The command or one of its variables is too long.\n' : `${cwd} is gone.\n`));
  return { exitCode: CANNOT_EXECUTE, timedOut: false };
}

async function superviseBash(child: ChildProcess, options: BashOptions, pipes: Pipe[]): Promise<Exit> {
  const group = child.pid as number;
  const tree = new ProcessTree(options.tag, group, options);
  const faults: unknown[] = [];
  for (const [index, { output }] of pipes.entries()) {
    const handle = (index > 0 && options.onStderr) || options.onStdout;
    output.on('data', (chunk: Buffer) => {
      try {
        if (faults.length === 0) handle(chunk);
      } catch (error) {
        faults.push(error);
        tree.end();
      }
    });
  }
  const exitCode = await exitCodeOf(child);
  if (!tree.isEnding && !(await endsByItself(group, pipes))) tree.end();
  const timedOut = await tree.settle();
  if (faults.length > 0) throw faults[0];
  return { exitCode, timedOut };
}

/** Runs a command in a fresh bash with pipefail. Nothing that it starts is left running when this settles. */
export async function runInBash(command: string, options: BashOptions, pool: Pipes): Promise<Exit> {
  const pipes: Pipe[] = [];
  try {
    let child: ChildProcess;
    try {
      pipes.push(await pool.open());
      if (options.onStderr) pipes.push(await pool.open());
      options.signal?.throwIfAborted();
      child = spawnBash(command, options, pipes);
      if (child.pid === undefined) await once(child, 'spawn');
    } catch (error) {
      options.signal?.throwIfAborted();
      return failedToStart(error, options);
    } finally {
      for (const { descriptor } of pipes) closeSync(descriptor);
    }
    return await superviseBash(child, options, pipes);
  } finally {
    for (const { output } of pipes) output.destroy();
  }
}

export interface Exit {
  exitCode: number;
  timedOut: boolean;
}
