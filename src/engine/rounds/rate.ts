import { join } from 'node:path';
import type { Runtime } from '../../spec/runtime.ts';
import type { Store } from '../../state/store.ts';
import { publish } from '../../sys/files/publish.ts';
import { readJsonFile } from '../../sys/files/read.ts';
import { toJson } from '../../sys/text/json.ts';

type Rate = Runtime['rate'];

/** A sliding window over the times at which attempts started. It is kept on disk, so a new run does not empty it. */
export class RateLimit {
  readonly #path: string;
  #starts: number[];

  constructor(store: Store) {
    this.#path = join(store.folder, 'starts.json');
    const kept = readJsonFile<unknown>(this.#path);
    // A clock that was set back must not hold the loop for longer than one period.
    this.#starts = Array.isArray(kept) ? kept.map((time) => Math.min(Number(time) || 0, Date.now())) : [];
  }

  /** How long it is until another attempt may start. */
  delayMs(rate: Rate, now = Date.now()): number {
    const oldest = rate && this.#starts.at(-rate.count);
    return rate && oldest !== undefined ? Math.max(0, oldest + rate.periodMs - now) : 0;
  }

  /** Counts a start, if one is allowed now. */
  take(rate: Rate, now = Date.now()): boolean {
    if (!rate) return true;
    if (this.delayMs(rate, now) > 0) return false;
    this.#starts = [...this.#starts, now].slice(-rate.count);
    publish(this.#path, toJson(this.#starts));
    return true;
  }
}
