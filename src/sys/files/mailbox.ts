import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { publish } from './publish.ts';
import { namesIn, readJsonFile } from './read.ts';
import { removeTree } from './remove.ts';

const POLL_MS = 25;
const REQUEST = '.request';
const REPLY = '.reply';

/** A folder through which other processes send requests and get replies, as files, since a sandbox may allow no socket. */
export class Mailbox<Request, Reply> {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  isOpen(): boolean {
    return existsSync(this.#folder);
  }

  close(): void {
    removeTree(this.#folder);
  }

  /** Sends a request and waits for the reply. Undefined if there is none by the time that `keepWaiting` gives false. */
  async send(request: Request, keepWaiting = (): boolean => this.isOpen()): Promise<Reply | undefined> {
    // The time makes requests sort in the order in which they came.
    const path = join(this.#folder, `${Date.now()}-${randomUUID()}`);
    publish(path + REQUEST, JSON.stringify(request));
    try {
      for (; ; await sleep(POLL_MS)) {
        // Asked first, so that a reply which was the other side's last act is still read.
        const isLastLook = !keepWaiting();
        const reply = readJsonFile<Reply>(path + REPLY);
        if (reply !== undefined || isLastLook) return reply;
      }
    } finally {
      for (const kind of [REQUEST, REPLY]) rmSync(path + kind, { force: true });
    }
  }

  /** Answers the requests that are waiting, one at a time. */
  async answerWaiting(answer: (request: Request) => Reply | Promise<Reply>): Promise<void> {
    for (const name of namesIn(this.#folder).filter((each) => each.endsWith(REQUEST))) {
      const path = join(this.#folder, name.slice(0, -REQUEST.length));
      const request = readJsonFile<Request>(path + REQUEST);
      removeTree(path + REQUEST);
      if (request !== undefined) publish(path + REPLY, JSON.stringify(await answer(request)));
    }
  }

  /** Is open, and answers requests, for as long as `work` runs. */
  async serve<Result>(
    answer: (request: Request) => Reply | Promise<Reply>,
    work: () => Promise<Result>,
  ): Promise<Result> {
    mkdirSync(this.#folder, { recursive: true });
    const working = work();
    const over = new AbortController();
    const ended = Promise.allSettled([working]).then(() => over.abort());
    try {
      while (!over.signal.aborted) {
        await this.answerWaiting(answer);
        await sleep(POLL_MS, undefined, { signal: over.signal }).catch(() => {});
      }
    } finally {
      // However the serving ends, a sender that is still waiting learns of it, and the work is waited for.
      this.close();
      await ended;
    }
    return working;
  }
}
