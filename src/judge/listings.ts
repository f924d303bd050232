import type { Listing } from '../measure/discover.ts';
import { failuresIn } from '../measure/tests/suite.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Shift } from '../state/numbers.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';
import { NumberCheckouts } from '../workspace/number-checkouts.ts';
import type { TestMemory } from './tests/memory.ts';
import { withoutFlakes } from './tests/of-discovery.ts';

export interface KnownListing {
  tree: string;
  listing: Listing;
  takenAt: number;
}

/** The latest discovery on each branch, so that a tree is not listed twice. */
export class Listings {
  readonly numbers: NumberCheckouts;
  readonly #clean: CleanCheckout;
  readonly #memory: TestMemory;
  readonly #byBranch = new Map<string, KnownListing>();
  #lastShifts?: { trees: string; shifts: Shift[] };

  constructor(clean: CleanCheckout, memory: TestMemory) {
    this.numbers = new NumberCheckouts(clean.workspace);
    this.#clean = clean;
    this.#memory = memory;
  }

  /** Lists a commit afresh. */
  discover(revision: Revision, context: CommandContext, signal: AbortSignal): Promise<Listing> {
    return this.#clean.workspace.current.loop.spec.runtime.improve
      ? this.numbers.measure(revision, { context, signal })
      : this.#clean.discover(revision.commit, context, signal);
  }

  /** What a line of commits has done to the numbers in all. It decides nothing, so a pull request and a report can share it. */
  async shiftsBetween(start: Revision, end: Revision, context: CommandContext, signal: AbortSignal): Promise<Shift[]> {
    const trees = `${start.tree} ${end.tree}`;
    if (this.#lastShifts?.trees !== trees)
      this.#lastShifts = {
        trees,
        shifts: (await this.numbers.compare(start, end, { context, signal }, () => true)).shifts,
      };
    return this.#lastShifts.shifts;
  }

  latest(branch: string): KnownListing | undefined {
    const known = this.#byBranch.get(branch);
    if (known) known.listing = this.#steady(known.listing);
    return known;
  }

  async at(branch: string, revision: Revision, context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const known = [branch, ...this.#byBranch.keys()]
      .map((name) => this.latest(name))
      .find((each) => each?.tree === revision.tree);
    if (!known) return this.remember(branch, revision, await this.discover(revision, context, signal));
    this.#byBranch.set(branch, known);
    return known.listing;
  }

  remember(branch: string, { tree }: Revision, listing: Listing): Listing {
    if (listing.tests) this.#memory.noteListed(failuresIn(listing.tests));
    const known = { tree, listing: this.#steady(listing), takenAt: Date.now() };
    this.#byBranch.set(branch, known);
    return known.listing;
  }

  /** The same listing, with the tests that are known to be flaky set aside. */
  #steady(listing: Listing): Listing {
    return withoutFlakes(listing, this.#memory, this.#clean.workspace.current.loop.spec.target_identity_key);
  }
}
