import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Each stack starts a dozen programs, however quick its gates. So changes that come faster than this share one. */
const MIN_INTERVAL_MS = 500;

/** Collects the changes that become ready while a stack is being judged, and hands them on together as the next. */
export class LandingQueue<Item, Result> {
  readonly #land: (items: Item[]) => Promise<Map<Item, Result>>;
  #waiting: Waiting<Item, Result>[] = [];
  readonly #expected = new Set<Promise<void>>();
  #isDraining = false;
  #nextAt = 0;
  #hurried = new AbortController();

  /** `land` leaves out an item that is to go into the next stack. */
  constructor(land: (items: Item[]) => Promise<Map<Item, Result>>) {
    this.#land = land;
  }

  /** Keeps the next stack from forming until the function that it returns is called. */
  expect(): () => void {
    let arrive = (): void => {};
    const arrival: Promise<void> = new Promise((resolve) => {
      arrive = resolve;
    });
    this.#expected.add(arrival);
    return () => {
      this.#expected.delete(arrival);
      arrive();
    };
  }

  /** Something is waiting for the changes that are here, so they wait for no others. */
  hurry(): void {
    if (this.#waiting.length > 0) this.#hurried.abort();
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
      const { signal } = this.#hurried;
      await sleep(Math.max(0, this.#nextAt - performance.now()), null, { signal }).catch(() => {});
      await Promise.all(this.#expected);
      // Changes that were only waiting for room join this stack.
      await nextTurn();
      const taken = this.#waiting.splice(0);
      this.#nextAt = performance.now() + MIN_INTERVAL_MS;
      this.#hurried = new AbortController();
      try {
        const results = await this.#land(taken.map(({ item }) => item));
        for (const { item, resolve } of taken) if (results.has(item)) resolve(results.get(item) as Result);
        this.#waiting.unshift(...taken.filter(({ item }) => !results.has(item)));
        if (results.size < taken.length) this.hurry();
      } catch (error) {
        for (const { reject } of taken) reject(error);
      }
    }
    this.#isDraining = false;
  }
}
