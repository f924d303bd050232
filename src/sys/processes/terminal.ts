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
  const { execa } = await import('execa');
  signal?.throwIfAborted();
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
    cancelSignal: signal,
    // An interactive shell ignores TERM, and passes HUP on to its jobs.
    killSignal: 'SIGHUP',
    forceKillAfterDelay: GRACE_MS,
  });
  const { cause } = await child;
  signal?.throwIfAborted();
  if (child.pid === undefined) throw new LoopError(`${program} did not start: ${messageOf(cause)}`);
}
