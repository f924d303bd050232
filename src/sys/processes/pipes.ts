import { execFile } from 'node:child_process';
import { closeSync, constants, existsSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { promisify } from 'node:util';
import type { TempFolder } from './temp-folder.ts';

const MADE_AT_ONCE = 16;

export interface Pipe {
  /** For the command. It is open for reading too, so that writes do not fail if this process dies. */
  descriptor: number;
  output: Socket;
}

/** Named pipes for commands' output. Node's own are sockets, on which `> /dev/stderr` fails. */
export class Pipes {
  readonly #temp: TempFolder;
  readonly #free: string[] = [];
  #making?: Promise<void>;

  constructor(temp: TempFolder) {
    this.#temp = temp;
  }

  async open(): Promise<Pipe> {
    for (;;) {
      const path = this.#free.pop();
      if (path === undefined) await this.#makeMore();
      else if (existsSync(path)) return this.#open(path);
    }
  }

  #open(path: string): Pipe {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const descriptor = openSync(path, constants.O_RDWR);
      // Only a pipe that no process still holds is used again.
      return { descriptor, output: new Socket({ fd, writable: false }).once('end', () => this.#free.push(path)) };
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  #makeMore(): Promise<void> {
    const make = async (): Promise<void> => {
      const paths = Array.from({ length: MADE_AT_ONCE }, () => this.#temp.newPath('pipe-'));
      await promisify(execFile)('mkfifo', paths);
      this.#free.push(...paths);
    };
    this.#making ??= make().finally(() => {
      this.#making = undefined;
    });
    return this.#making;
  }
}
