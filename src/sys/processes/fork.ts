import { fork } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { lastLines } from '../text/phrases.ts';
import type { Variables } from './environment.ts';

export interface Forked<Sent> {
  /** A message to a process that has ended is dropped. */
  send(message: Sent): void;
  /** How it ended, with the last of its stderr. Every message has been handled by then. */
  ended: Promise<string>;
}

/** Starts another create-loop, with a channel to it. It has a session of its own, so Ctrl-C reaches only this one. */
export function forkOwnCommand<Sent extends object, Received>(
  args: string[],
  env: Variables,
  onMessage: (message: Received) => void,
): Forked<Sent> {
  // The bundles are all in dist/.
  const child = fork(fileURLToPath(new URL('cli.cjs', import.meta.url)), args, {
    env: { ...process.env, ...env },
    execArgv: [],
    detached: true,
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  child.on('message', (message) => onMessage(message as Received));
  const how = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(`could not start: ${message}`));
    child.on('close', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited ${code}`));
  });
  return {
    send: (message) => void (child.connected && child.send(message, () => {})),
    ended: Promise.all([how, child.stderr ? text(child.stderr) : '']).then(([ending, stderr]) =>
      `${ending}.\n${lastLines(stderr, 20)}`.trimEnd(),
    ),
  };
}
