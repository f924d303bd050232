import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { LoopError } from '../errors.ts';

/** For each line that it reads, it makes a pipe, keeps it open and prints its descriptor. */
const HOLDER = 'while read -r && exec {pipe}< <(:); do echo "$pipe"; done';

export interface Pipe {
  /** For the command. It is open for reading too, so that writes do not fail if this process dies. */
  descriptor: number;
  output: Socket;
}

interface Holder {
  /** The path of a new pipe. */
  make(): Promise<string>;
  end(): void;
}

async function startHolder(onExit: () => void): Promise<Holder> {
  const bash = spawn('bash', ['--norc', '-c', HOLDER], {
    cwd: '/',
    detached: true,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  bash.once('error', onExit).once('exit', onExit);
  await once(bash, 'spawn');
  bash.stdin.on('error', () => {});
  const descriptors = createInterface(bash.stdout)[Symbol.asyncIterator]();
  return {
    async make() {
      bash.stdin.write('\n');
      const { value, done } = await descriptors.next();
      if (done) throw new LoopError('bash could not make a pipe. Lower --parallel, or raise "ulimit -n".');
      return `/proc/${bash.pid}/fd/${value}`;
    },
    end: () => void bash.stdin.end(),
  };
}

/**
 * Real pipes for commands' output. What Node calls a pipe is a socket, on which Linux refuses `> /dev/stderr`. Node
 * cannot make a real one, so an idle bash holds them, and they are opened through /proc.
 */
export class Pipes {
  readonly #free: string[] = [];
  #holder?: Promise<Holder>;

  async open(): Promise<Pipe> {
    const used = this.#free.pop();
    const path = used && existsSync(used) ? used : await this.#make();
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const descriptor = openSync(path, constants.O_RDWR);
      // Only a pipe that no process can still write to is used again.
      return { descriptor, output: new Socket({ fd, writable: false }).once('end', () => this.#free.push(path)) };
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  async close(): Promise<void> {
    (await this.#holder?.catch(() => undefined))?.end();
  }

  async #make(): Promise<string> {
    this.#holder ??= startHolder(() => {
      this.#holder = undefined;
    });
    return (await this.#holder).make();
  }
}
