import { EventEmitter, once } from 'node:events';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { roundedCost } from '../../state/attempt-result.ts';
import { sumOf } from '../../sys/sum.ts';

/** The least share. A smaller one would cut most attempts short, and so buy nothing. */
const MIN_SHARE_USD = 2;

export const OUT_OF_BUDGET: AttemptResult = { outcome: 'interrupted', reason: "The run's budget_usd is spent." };

/** A part of the run's budget that is reserved for one agent call. */
export interface Allowance {
  readonly usd: number;
  /** Whether it is the run's budget that limits it, and not the agent's own or a share. */
  readonly isLast: boolean;
  /** Its holder adds to this. */
  spentUsd: number;
}

/** Calls `use` with `wantedUsd`, or else a share of what is left. It gets nothing if the run has no budget. */
export type WithAllowance = <Result>(
  wantedUsd: number | undefined,
  signal: AbortSignal,
  use: (allowance: Allowance | undefined) => Promise<Result>,
) => Promise<Result>;

export const withoutBudget: WithAllowance = (_wantedUsd, _signal, use) => use(undefined);

/** One share more than there are attempts, so that one which times out leaves some for the rest. */
export const shareOf = (leftUsd: number, parallel: number): number => Math.max(leftUsd / (parallel + 1), MIN_SHARE_USD);

export const unspentOf = (allowances: Iterable<Allowance>): number =>
  sumOf(allowances, ({ usd, spentUsd }) => Math.max(0, usd - spentUsd));

const rounded = (usd: number): number => Math.max(0, roundedCost(usd));

/** Hands out allowances that together never pass what is left. */
export class Budget {
  readonly #leftUsd: () => number | undefined;
  readonly #share: (leftUsd: number) => number;
  readonly #calls = new Set<Allowance>();
  readonly #admitted = new Set<Allowance>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(leftUsd: () => number | undefined, share = (left: number) => left) {
    this.#leftUsd = leftUsd;
    this.#share = share;
  }

  get isSpent(): boolean {
    return rounded(this.#leftUsd() ?? 1) === 0;
  }

  /** Waits while other calls hold the money. */
  readonly withAllowance: WithAllowance = async (wantedUsd, signal, use) => {
    const allowance = await this.#reserve(wantedUsd, this.#calls, signal);
    try {
      return await use(allowance);
    } finally {
      this.#release(allowance, this.#calls);
    }
  };

  /**
   * Waits until an attempt's first call could have its allowance, so that the wait uses none of the attempt's time.
   * Returns a function that gives up its place. A place holds back only other attempts, so no call waits for one.
   */
  async admit(wantedUsd: number | undefined): Promise<() => void> {
    const place = await this.#reserve(wantedUsd, this.#admitted);
    return () => this.#release(place, this.#admitted);
  }

  async #reserve(wantedUsd: number | undefined, among: Set<Allowance>, signal?: AbortSignal) {
    for (let left = this.#leftUsd(); left !== undefined; left = this.#leftUsd()) {
      const others = new Set([...this.#calls, ...among]);
      const wanted = rounded(wantedUsd ?? this.#share(left));
      const free = rounded(left - unspentOf(others));
      if (free >= wanted || others.size === 0) {
        const isLast = wantedUsd === undefined ? wanted >= rounded(left) : wanted > free;
        const allowance: Allowance = { usd: Math.min(wanted, free), isLast, spentUsd: 0 };
        among.add(allowance);
        return allowance;
      }
      await once(this.#events, 'released', { signal });
    }
    return undefined;
  }

  #release(allowance: Allowance | undefined, among: Set<Allowance>): void {
    if (allowance && among.delete(allowance)) this.#events.emit('released');
  }
}
