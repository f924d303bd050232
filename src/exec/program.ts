import { LoopError } from '../errors.ts';
import type { Variables } from './command.ts';
import { tagVariable } from './terminate.ts';
import { workspace } from './workspace.ts';

export interface ProgramOptions {
  cwd: string;
  env?: Variables;
  timeoutMs?: number;
  /** For a short program that must not be ended halfway, even if this process is. */
  outlivesCrash?: boolean;
  /** Aborting ends the program, then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface ProgramResult {
  /** Undefined when it did not start, or was ended by a signal. */
  exitCode?: number;
  stdout: string;
  /** Why it failed, in its own words if it had any. Undefined when it exited 0. */
  failure?: string;
}

/** Runs a program with arguments and no shell. A failure is part of the result. */
export async function tryProgram(file: string, args: string[], options: ProgramOptions): Promise<ProgramResult> {
  const { cwd, timeoutMs, signal, outlivesCrash } = options;
  const { execa } = await import('execa');
  // The tag lets the reaper find the program if this process is killed.
  const tag = outlivesCrash ? {} : { [tagVariable(workspace().token)]: 'program' };
  const result = await execa(file, args, {
    cwd,
    env: { ...options.env, ...tag },
    // The reaper ends a tagged process's whole session, which must never be the user's own.
    detached: true,
    stdin: 'ignore',
    reject: false,
    timeout: timeoutMs,
    cancelSignal: signal,
  });
  signal?.throwIfAborted();
  const { exitCode, stdout, stderr, failed, code, shortMessage } = result;
  if (!failed) return { exitCode, stdout };
  const failure = code === 'ENOENT' ? `${file} is not on PATH. Install it.` : stderr.trim() || shortMessage;
  return { exitCode, stdout, failure };
}

/** Returns a program's stdout, or throws what it complained of. */
export async function runProgram(file: string, args: string[], options: ProgramOptions): Promise<string> {
  const { stdout, failure } = await tryProgram(file, args, options);
  if (failure) throw new LoopError(failure);
  return stdout;
}
