import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Claim, type Grant, grantRoom } from '../../deliver/room.ts';
import { landOf } from '../../spec/land.ts';
import type { Spec } from '../../spec/schema.ts';
import { costing } from '../../state/attempt-result.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { readVisits, saveVisits, type Visit } from '../../state/visits.ts';
import { Budget, shareOf } from '../../work/agents/budget.ts';
import { allowancesFor, budgetLeft, holdToBudget } from '../attempts/allowances.ts';
import type { Controls } from '../control/controls.ts';
import { RateLimit } from '../rounds/rate.ts';
import type { Lease } from './messages.ts';
import type { Hold } from './visit.ts';

const NO_PULLS = { open: 0, openedAt: [] };

/** The limits that hold across a loop's repositories. Each repository is known by its key. */
export class Lender {
  /** Those whose last claim got no room at all. */
  readonly crowdedOut = new Set<string>();
  readonly #spec: Spec;
  readonly #journal: Journal;
  readonly #controls: Controls;
  readonly #slots: LimitFunction;
  readonly #rate: RateLimit;
  readonly #budget: Budget;
  readonly #visits: Map<string, Visit>;
  /** The pull requests that each running repository may still open. */
  readonly #reserved = new Map<string, number>();
  #listed = new Set<string>();
  #uncounted = new Set<string>();

  constructor(spec: Spec, parallel: number, journal: Journal, controls: Controls) {
    const { store } = journal;
    this.#spec = spec;
    this.#journal = journal;
    this.#controls = controls;
    this.#slots = pLimit(parallel);
    this.#rate = new RateLimit(store);
    this.#visits = readVisits(store);
    this.#budget = new Budget(
      () => budgetLeft(journal, spec.runtime.budget_usd),
      (left) => shareOf(left, parallel),
    );
    holdToBudget(this.#budget, this.#controls, this.#spec);
  }

  /** No room is granted until the pull requests of all that are `toVisit` have been counted, now or by an earlier run. */
  expect(listed: string[], toVisit: string[]): void {
    this.#listed = new Set(listed);
    this.#uncounted = new Set(toVisit.filter((key) => !this.#visits.get(key)?.pulls));
    this.crowdedOut.clear();
  }

  get hasRoom(): boolean {
    return this.#grant('', { ...NO_PULLS, wanted: 1 }).granted > 0;
  }

  /** Lends to one visit. `attempt` is the number that the journal has it under. */
  lenderTo(key: string, attempt: number, signal: AbortSignal): (lease: Lease, hold: Hold) => Promise<unknown> {
    const withAllowance = allowancesFor(this.#budget, this.#journal, attempt);
    return async (lease, hold) => {
      switch (lease.kind) {
        case 'room':
          return hold(this.#claim(key, lease.claim));
        case 'slot':
          return this.#slots(async () => {
            if (lease.isStart) await this.#keepToRate(signal);
            await hold();
          });
        case 'admission': {
          const leave = await this.#budget.admit(lease.wantedUsd);
          return hold({ isSpent: this.#budget.isSpent }).finally(leave);
        }
        case 'allowance':
          return withAllowance(lease.wantedUsd, signal, async (allowance) => {
            // What the agent of a dead process had spent is unknown.
            const cost_usd = (await hold(allowance)) ?? allowance?.usd;
            if (cost_usd) this.#journal.emit({ type: 'spent', attempt, ...costing(cost_usd) });
            holdToBudget(this.#budget, this.#controls, this.#spec);
          });
      }
    };
  }

  /** A repository that failed before it could count its pull requests is taken to have none, or it would stop the others. */
  settle(key: string, failure: string | undefined, wasInterrupted: boolean): void {
    const { pulls = wasInterrupted ? undefined : NO_PULLS } = this.#visits.get(key) ?? {};
    this.#reserved.delete(key);
    this.#remember(key, {
      pulls,
      failure: failure ? { reason: failure, finished_at: new Date().toISOString() } : undefined,
    });
  }

  #remember(key: string, visit: Visit): void {
    if (visit.pulls) this.#uncounted.delete(key);
    this.#visits.set(key, { ...this.#visits.get(key), ...visit });
    saveVisits(this.#journal.store, this.#visits);
  }

  #claim(key: string, claim: Claim): Grant {
    this.#remember(key, { pulls: { open: claim.open, openedAt: claim.openedAt } });
    const grant = this.#grant(key, claim);
    this.#reserved.set(key, grant.granted);
    if (claim.wanted > 0 && grant.granted === 0) this.crowdedOut.add(key);
    else this.crowdedOut.delete(key);
    return grant;
  }

  #grant(own: string, claim: Claim): Grant {
    if (this.#uncounted.size > 0)
      return { granted: 0, obstacle: "It waits for room, which the loop's repositories share." };
    const others = [...this.#visits].flatMap(([key, { pulls }]): Claim[] =>
      pulls && key !== own
        ? // Nothing looks at a repository that is no longer listed, so its pull requests would stay open for ever.
          [{ ...pulls, open: this.#listed.has(key) ? pulls.open : 0, wanted: this.#reserved.get(key) ?? 0 }]
        : [],
    );
    return grantRoom(landOf(this.#spec), claim, others);
  }

  async #keepToRate(signal: AbortSignal): Promise<void> {
    const { rate } = this.#spec.runtime;
    while (!signal.aborted && this.#journal.state.activity !== 'stopping' && !this.#rate.take(rate))
      await sleep(Math.min(1000, this.#rate.delayMs(rate)));
  }
}
