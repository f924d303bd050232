import { existsSync } from 'node:fs';
import { formatDuration } from '../text/duration.ts';
import type { Limits } from './process-tree.ts';
import { ProcessTree } from './process-tree.ts';
import type { Variables } from './variables.ts';

const MAX_OUTPUT = 500_000_000;

export interface ProgramOptions extends Limits {
  cwd: string;
  env?: Variables;
  timeoutMs: number;
  /** Its stdin, which is otherwise closed. */
  input?: string | Uint8Array;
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

/** Runs a program with arguments and no shell. `tag` is a `NAME=value` in `options.env`, by which to find its children. */
export async function runProgram(
  file: string,
  args: string[],
  options: ProgramOptions,
  tag: string,
): Promise<ProgramResult> {
  const { cwd, env, input, timeoutMs, signal } = options;
  const { execa } = await import('execa');
  signal?.throwIfAborted();
  const stdin = input === undefined ? ({ stdin: 'ignore' } as const) : { input };
  // Detached, because the reaper ends a tagged process's whole session, which must never be the user's own.
  const child = execa(file, args, { cwd, env, ...stdin, detached: true, reject: false, maxBuffer: MAX_OUTPUT });
  const tree = child.pid === undefined ? undefined : new ProcessTree(tag, child.pid, options);
  const { exitCode, stdout = '', stderr = '', failed, code, shortMessage, cause } = await child;
  if (await tree?.settle()) return { stdout, failure: `${file} did not finish within ${formatDuration(timeoutMs)}.` };
  if (!failed) return { exitCode, stdout };
  if (code === 'EMFILE') throw cause;
  const missing = existsSync(cwd) ? `${file} is not on PATH. Install it.` : `${cwd} is gone.`;
  return { exitCode, stdout, failure: code === 'ENOENT' ? missing : stderr.trim() || shortMessage };
}
