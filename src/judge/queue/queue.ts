interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Collects the changes that become ready while a stack is being judged, and hands them on together as the next. */
export class LandingQueue<Item, Result> {
  readonly #land: (items: Item[]) => Promise<Map<Item, Result>>;
  #waiting: Waiting<Item, Result>[] = [];
  #isDraining = false;

  /** `land` leaves out an item that is to go into the next stack. */
  constructor(land: (items: Item[]) => Promise<Map<Item, Result>>) {
    this.#land = land;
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
