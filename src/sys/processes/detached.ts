import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { LoopError } from '../errors.ts';

/**
 * Starts a program that outlives this process, and returns its pid. It gets a session of its own, and the shell
 * between the two ends at once, so that it is missed by whoever ends this process's group or its descendants.
 * `stderr` is a file descriptor.
 */
export async function startDetached(file: string, args: string[], stderr: number): Promise<number> {
  const script = '"$@" >/dev/null & echo $!';
  const shell = spawn('/bin/sh', ['-c', script, 'create-loop', file, ...args], {
    detached: true,
    stdio: ['ignore', 'pipe', stderr],
  });
  await once(shell, 'spawn');
  const pid = Number(await text(shell.stdout as Readable));
  if (pid > 0) return pid;
  throw new LoopError(`${file} could not be started.`);
}
