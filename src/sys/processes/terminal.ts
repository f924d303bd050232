import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { LoopError, messageOf } from '../errors.ts';
import type { Variables } from './environment.ts';
import { GRACE_MS } from './terminate.ts';

export type CommandWords = [program: string, ...args: string[]];

/**
 * Gives this process's terminal to a program until it exits. `env` is its whole environment, and must not have a run's
 * tag: the program shares the user's session, and a tagged process is ended with all of its session.
 */
export async function runInTerminal(
  [program, ...args]: CommandWords,
  { cwd, env, signal }: { cwd: string; env: Variables; signal?: AbortSignal },
): Promise<void> {
  signal?.throwIfAborted();
  const child = spawn(program, args, { cwd, env, stdio: 'inherit' });
  let killing: NodeJS.Timeout | undefined;
  // An interactive shell ignores TERM, and passes HUP on to its jobs.
  const hangUp = (): void => {
    child.kill('SIGHUP');
    killing = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
  };
  signal?.addEventListener('abort', hangUp);
  try {
    await once(child, 'exit');
  } catch (error) {
    throw new LoopError(`${program} did not start: ${messageOf(error)}`);
  } finally {
    clearTimeout(killing);
    signal?.removeEventListener('abort', hangUp);
  }
  signal?.throwIfAborted();
}
