import { setImmediate as nextTurn } from 'node:timers/promises';

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Collects the changes that become ready while a stack is being judged, and hands them on together as the next. */
export class LandingQueue<Item, Result> {
  readonly #land: (items: Item[]) => Promise<Map<Item, Result>>;
  #waiting: Waiting<Item, Result>[] = [];
  readonly #expected = new Set<Promise<void>>();
  #isDraining = false;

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

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      if (!this.#isDraining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    while (this.#waiting.length > 0) {
      await Promise.all(this.#expected);
      // Changes that were only waiting for room join this stack.
      await nextTurn();
      const taken = this.#waiting.splice(0);
      try {
        const results = await this.#land(taken.map(({ item }) => item));
        for (const { item, resolve } of taken) if (results.has(item)) resolve(results.get(item) as Result);
        this.#waiting.unshift(...taken.filter(({ item }) => !results.has(item)));
      } catch (error) {
        for (const { reject } of taken) reject(error);
      }
    }
    this.#isDraining = false;
  }
}
