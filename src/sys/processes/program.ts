import { existsSync } from 'node:fs';
import { codeOf, messageOf } from '../errors.ts';
import { formatDuration } from '../text/duration.ts';
import { requireSpareDescriptors } from './descriptors.ts';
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

/** Runs a program with arguments and no shell. `tag` is a `NAME=value` in `options.env`, by which to find its children. */
export async function runProgram(
  file: string,
  args: string[],
  options: ProgramOptions,
  tag: string,
): Promise<ProgramResult> {
  const { cwd, env, input, timeoutMs, signal } = options;
  // Loaded here, since it is slow to load and generating a loop starts no program.
  const { execa } = await import('execa');
  signal?.throwIfAborted();
  requireSpareDescriptors();
  const child = execa(file, args, {
    cwd,
    env,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    encoding: 'buffer',
    maxBuffer: MAX_OUTPUT,
    reject: false,
    // The reaper ends a tagged process's whole session, which must never be the user's own.
    detached: true,
  });
  if (child.pid === undefined) {
    const { cause } = await child;
    const missing = existsSync(cwd) ? `${file} is not on PATH. Install it.` : `${cwd} is gone.`;
    return { stdout: '', failure: codeOf(cause) === 'ENOENT' ? missing : messageOf(cause) };
  }
  // Execa's own time limit would end the program and leave its children.
  const tree = new ProcessTree(tag, child.pid, options);
  const result = await child;
  if (await tree.settle())
    return { stdout: '', failure: `${file} did not finish within ${formatDuration(timeoutMs)}.` };
  if (result.isMaxBuffer) return { stdout: '', failure: `${file} printed more than can be read.` };
  const { exitCode } = result;
  const stdout = Buffer.from(result.stdout).toString(options.encoding);
  if (exitCode === 0) return { exitCode, stdout };
  const ending = exitCode === undefined ? `was ended by ${result.signal}` : `exited ${exitCode}`;
  return { exitCode, stdout, failure: Buffer.from(result.stderr).toString().trim() || `${file} ${ending}.` };
}
