import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { codeOf, messageOf } from '../errors.ts';
import { formatDuration } from '../text/duration.ts';
import type { Variables } from './environment.ts';
import type { Limits } from './process-tree.ts';
import { ProcessTree } from './process-tree.ts';

const MAX_OUTPUT = 500_000_000;

export interface ProgramOptions extends Limits {
  cwd: string;
  env?: Variables;
  timeoutMs: number;
  /** Its stdin, which is otherwise closed. */
  input?: string | Uint8Array;
  /** How to read its stdout. With latin1, each character is one byte. The default is UTF-8. */
  encoding?: 'latin1';
  /** For a short program that must not be ended halfway, even if this process is. */
  outlivesCrash?: boolean;
}

export interface ProgramResult {
  /** Undefined when it did not start, or was ended by a signal. */
  exitCode?: number;
  stdout: string;
  /** Why it failed, in its own words if it had any. Undefined when it exited 0. */
  failure?: string;
}

/** The text of a stream, without its last newline. Undefined if there is too much of it, which also closes the stream. */
async function textOf(stream: Readable, encoding: BufferEncoding = 'utf8'): Promise<string | undefined> {
  let text = '';
  for await (const chunk of stream.setEncoding(encoding)) {
    text += chunk;
    if (text.length > MAX_OUTPUT) return undefined;
  }
  return text.replace(/\r?\n$/, '');
}

/** Runs a program with arguments and no shell. `tag` is a `NAME=value` in `options.env`, by which to find its children. */
export async function runProgram(
  file: string,
  args: string[],
  options: ProgramOptions,
  tag: string,
): Promise<ProgramResult> {
  const { cwd, env, input, timeoutMs, signal } = options;
  signal?.throwIfAborted();
  // Detached, because the reaper ends a tagged process's whole session, which must never be the user's own.
  const child = spawn(file, args, { cwd, env: { ...process.env, ...env }, detached: true });
  if (child.pid === undefined) {
    const [error] = await once(child, 'error');
    if (codeOf(error) === 'EMFILE') throw error;
    const missing = existsSync(cwd) ? `${file} is not on PATH. Install it.` : `${cwd} is gone.`;
    return { stdout: '', failure: codeOf(error) === 'ENOENT' ? missing : messageOf(error) };
  }
  const tree = new ProcessTree(tag, child.pid, options);
  // A program that fails may not read its input, and its exit code says so.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = await Promise.all([
    textOf(child.stdout, options.encoding),
    textOf(child.stderr),
    once(child, 'exit'),
  ]);
  const exitCode = child.exitCode ?? undefined;
  if (await tree.settle())
    return { stdout: '', failure: `${file} did not finish within ${formatDuration(timeoutMs)}.` };
  if (stdout === undefined) return { stdout: '', failure: `${file} printed more than can be read.` };
  if (exitCode === 0) return { exitCode, stdout };
  const ending = exitCode === undefined ? `was ended by ${child.signalCode}` : `exited ${exitCode}`;
  return { exitCode, stdout, failure: stderr?.trim() || `${file} ${ending}.` };
}
