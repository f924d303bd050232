import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 10;

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Collects the changes that become ready while a stack is being judged, and hands them on together as the next. */
export class LandingQueue<Item, Result> {
  readonly #land: (items: Item[]) => Promise<Map<Item, Result>>;
  readonly #patienceMs: () => number;
  #waiting: Waiting<Item, Result>[] = [];
  #expected = 0;
  #isDraining = false;

  /** `land` leaves out an item that is to go into the next stack. `patienceMs` is how long a stack waits for changes that are expected. */
  constructor(land: (items: Item[]) => Promise<Map<Item, Result>>, patienceMs: () => number) {
    this.#land = land;
    this.#patienceMs = patienceMs;
  }

  /** Says that a change may be on its way. Call the function that it returns once that is no longer so. */
  expect(): () => void {
    let isExpected = true;
    this.#expected++;
    return () => {
      if (isExpected) this.#expected--;
      isExpected = false;
    };
  }

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    while (this.#waiting.length > 0) {
      const until = performance.now() + this.#patienceMs();
      while (this.#expected > 0 && performance.now() < until) await sleep(POLL_MS);
      const taken = this.#waiting.splice(0);
      try {
        const results = await this.#land(taken.map(({ item }) => item));
        for (const { item, resolve } of taken) if (results.has(item)) resolve(results.get(item) as Result);
        this.#waiting.unshift(...taken.filter(({ item }) => !results.has(item)));
      } catch (error) {
        for (const { reject } of taken) reject(error);
      }
      // The slots that were just freed start their next attempts, which the next stack can then wait for.
      if (this.#waiting.length > 0) await sleep(POLL_MS);
    }
    this.#isDraining = false;
  }
}
