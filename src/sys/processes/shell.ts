import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { pipeline, type Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { codeOf, LoopError } from '../errors.ts';
import { requireSpareDescriptors } from './descriptors.ts';
import type { Variables } from './environment.ts';
import type { Pipes } from './pipes.ts';
import type { Limits } from './process-tree.ts';
import { ProcessTree } from './process-tree.ts';
import type { Receipt } from './receipt.ts';
import { withReceipt } from './receipt.ts';
import type { CommandWords } from './terminal.ts';
import { signalGroup } from './terminate.ts';

/** How long what a command left running, such as a `tee`, has to finish by itself. */
const LINGER_MS = 500;
const POLL_MS = 10;
const CANNOT_EXECUTE = 126;
const NOT_FOUND = 127;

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
  /** The program, with its arguments, to run it under. */
  wrapper?: string[];
}

/** `pipe` is one of Node's own. */
type Stream = number | 'pipe';

/** Started directly, since execa would double the cost of an empty attempt. */
function spawnBash(script: string, options: BashOptions, stdin: Stream | 'ignore', outputs: Stream[]): ChildProcess {
  const { cwd, env, receipt, wrapper = [], onStderr } = options;
  const [stdout = 'pipe', stderr = stdout] = outputs;
  // Two of Node's pipes would lose the order in which lines were printed.
  const command = stdout === 'pipe' && !onStderr ? `exec 2>&1; ${script}` : script;
  const bash = ['bash', '--norc', '-o', 'pipefail', '-c', ...(receipt ? withReceipt(command, receipt) : [command])];
  const [program = 'bash', ...args] = [...wrapper, ...bash];
  const stdio = receipt ? ([stdin, stdout, 'ignore', 'pipe'] as const) : ([stdin, stdout, stderr] as const);
  const child = spawn(program, args, { cwd, env, stdio: [...stdio], detached: true });
  const acknowledgement = child.stdio?.[3] as Socket | undefined;
  acknowledgement?.on('error', () => {}).once('data', () => acknowledgement.write('\n'));
  return child;
}

async function spawnProgram(
  words: CommandWords,
  { cwd, env, wrapper = [] }: BashOptions,
  stdin: Stream | 'ignore',
  [stdout = 'pipe', stderr = stdout]: Stream[],
): Promise<{ child: ChildProcess }> {
  const { execa } = await import('execa');
  const [program = words[0], ...args] = [...wrapper, ...words];
  // Execa takes any descriptor, though its types list only those below ten.
  const stdio = [stdin, stdout, stderr] as ['ignore', 'pipe', 'pipe'];
  requireSpareDescriptors();
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdio,
    detached: true,
    buffer: false,
    reject: false,
  });
  if (child.pid === undefined) throw (await child).cause;
  // Wrapped, since it is also a promise of its result.
  return { child: child as unknown as ChildProcess };
}

async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

/** Whether the output ends and the process group empties without help. */
async function endsByItself(group: number, outputs: Readable[]): Promise<boolean> {
  const hasEnded = (): boolean => outputs.every((output) => output.readableEnded) && !signalGroup(group, 0);
  if (!hasEnded()) await nextTurn();
  for (let waited = 0; waited < LINGER_MS && !hasEnded(); waited += POLL_MS) await sleep(POLL_MS);
  return hasEnded();
}

/** A missing folder or program, or an oversized variable, fails this command alone. Any other cause would fail them all. */
function failedToStart(error: unknown, command: string | CommandWords, options: BashOptions): Exit {
  const { cwd, onStdout, onStderr = onStdout } = options;
  const fail = (exitCode: number, message: string): Exit => {
    onStderr(Buffer.from(`${message}\n`));
    return { exitCode, timedOut: false };
  };
  const code = codeOf(error);
  if (code === 'E2BIG') return fail(CANNOT_EXECUTE, 'The command or one of its variables is too long.');
  if (!existsSync(cwd)) return fail(CANNOT_EXECUTE, `${cwd} is gone.`);
  if (typeof command === 'string')
    throw code === 'ENOENT' ? new LoopError('bash did not start. Put it on PATH.') : error;
  if (code === 'ENOENT') return fail(NOT_FOUND, `${command[0]}: command not found`);
  if (code === 'EACCES') return fail(CANNOT_EXECUTE, `${command[0]}: Permission denied`);
  throw error;
}

async function supervise(child: ChildProcess, options: BashOptions, outputs: Readable[]): Promise<Exit> {
  const group = child.pid as number;
  const tree = new ProcessTree(options.tag, group, options);
  const faults: unknown[] = [];
  for (const [index, output] of outputs.entries()) {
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
  if (!tree.isEnding && !(await endsByItself(group, outputs))) tree.end();
  const timedOut = await tree.settle();
  if (faults.length > 0) throw faults[0];
  return { exitCode, timedOut };
}

/**
 * Runs a script in a fresh bash with pipefail, or a program with its arguments. Nothing that it starts is left running
 * when this settles. Without `pool`, its output comes through Node's own pipes.
 */
export async function runCommand(command: string | CommandWords, options: BashOptions, pool?: Pipes): Promise<Exit> {
  const descriptors: number[] = [];
  const outputs: Readable[] = [];
  try {
    let child: ChildProcess;
    try {
      for (let left = options.onStderr ? 2 : 1; pool && left > 0; left--) {
        const { descriptor, output } = await pool.open();
        descriptors.push(descriptor);
        outputs.push(output);
      }
      const ends = [...descriptors];
      const { stdinFile, stdinStream } = options;
      const stdin = stdinFile === undefined ? (stdinStream ? 'pipe' : 'ignore') : openSync(stdinFile, 'r');
      if (typeof stdin === 'number') descriptors.push(stdin);
      options.signal?.throwIfAborted();
      child =
        typeof command === 'string'
          ? spawnBash(command, options, stdin, ends)
          : (await spawnProgram(command, options, stdin, ends)).child;
      if (child.pid === undefined) await once(child, 'spawn');
      // A command may end without reading it.
      if (stdinStream && child.stdin) pipeline(stdinStream, child.stdin, () => {});
    } catch (error) {
      options.signal?.throwIfAborted();
      return failedToStart(error, command, options);
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
    }
    outputs.push(...[child.stdout, child.stderr].filter((output) => output !== null));
    return await supervise(child, options, outputs);
  } finally {
    for (const output of outputs) output.destroy();
  }
}

export interface Exit {
  exitCode: number;
  timedOut: boolean;
  /** It failed while the temporary folder had no room, so its failure says nothing of its work. */
  isOutOfSpace?: boolean;
}
