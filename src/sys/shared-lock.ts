import { AsyncLocalStorage } from 'node:async_hooks';
import pLimit from 'p-limit';

/** A readers-writer lock. What an exclusive task starts itself is let through. */
export class SharedLock {
  readonly #shared = new Set<Promise<unknown>>();
  readonly #oneExclusive = pLimit(1);
  readonly #isInside = new AsyncLocalStorage<true>();
  #exclusive?: Promise<unknown>;

  async shared<Result>(run: () => Promise<Result>): Promise<Result> {
    if (this.#exclusive && this.#isInside.getStore()) return run();
    while (this.#exclusive) await this.#exclusive;
    const task = run();
    this.#shared.add(task);
    return task.finally(() => this.#shared.delete(task));
  }

  /** Waits for the tasks that are running, and starts no other until `run` has ended. */
  exclusive<Result>(run: () => Promise<Result>): Promise<Result> {
    return this.#oneExclusive(() => {
      const task = Promise.allSettled(this.#shared)
        .then(() => this.#isInside.run(true, run))
        .finally(() => {
          this.#exclusive = undefined;
        });
      this.#exclusive = Promise.allSettled([task]);
      return task;
    });
  }
}
