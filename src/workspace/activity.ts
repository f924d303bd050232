import { EventEmitter, once } from 'node:events';
import pLimit from 'p-limit';

/** Runs something while its caller does no work of its own. */
export type Rest = <Result>(wait: () => Promise<Result>) => Promise<Result>;

/** Keeps apart the commands that may bind the same port: the run's own tests, and those that workers run. */
export class Activity {
  /** Held by the local proxy, a discovery of tests and `verify`. */
  readonly testLock = pLimit(1);
  readonly #working = new Set<object>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #quietFor = 0;
  #starts = 0;

  /** Tells later whether no worker has run since now. */
  mark(): { wasQuiet(): boolean } {
    const starts = this.#working.size === 0 ? this.#starts : undefined;
    return { wasQuiet: () => starts === this.#starts };
  }

  /** Runs a worker, once nothing needs quiet. It must `rest` while it waits for the gates, which may be waiting for it. */
  async work<Result>(signal: AbortSignal, run: (rest: Rest) => Promise<Result>): Promise<Result> {
    const worker = {};
    let hasEnded = false;
    const start = async (): Promise<void> => {
      while (this.#quietFor > 0 && !signal.aborted) await this.#change(signal);
      this.#starts++;
      if (!hasEnded) this.#working.add(worker);
    };
    const stop = (): void => {
      this.#working.delete(worker);
      this.#changes.emit('change');
    };
    await start();
    try {
      return await run((wait) => {
        stop();
        return wait().finally(start);
      });
    } finally {
      hasEnded = true;
      stop();
    }
  }

  /** Waits for the workers that are running, and starts no other until `run` has ended. */
  async inQuiet<Result>(signal: AbortSignal, run: () => Promise<Result>): Promise<Result> {
    this.#quietFor++;
    try {
      while (this.#working.size > 0 && !signal.aborted) await this.#change(signal);
      signal.throwIfAborted();
      return await run();
    } finally {
      this.#quietFor--;
      this.#changes.emit('change');
    }
  }

  #change(signal: AbortSignal): Promise<unknown> {
    return once(this.#changes, 'change', { signal }).catch(() => {});
  }
}
