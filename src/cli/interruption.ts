import { constants } from 'node:os';
import { LoopError } from '../sys/errors.ts';

/** Runs a command that only looks. Ctrl-C and its relatives abort its signal, so that it cleans up before it ends. */
export async function interruptibly<Result>(command: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const names = ['SIGHUP', 'SIGINT', 'SIGTERM'] as const;
  const interruption = new AbortController();
  const interrupt = (name: NodeJS.Signals): void =>
    interruption.abort(new LoopError('Interrupted.', 128 + constants.signals[name]));
  for (const name of names) process.on(name, interrupt);
  try {
    return await command(interruption.signal);
  } finally {
    for (const name of names) process.off(name, interrupt);
  }
}
