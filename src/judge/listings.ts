import type { Listing } from '../measure/discover.ts';
import { failuresIn } from '../measure/tests/suite.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';
import type { TestMemory } from './tests/memory.ts';
import { withoutFlakes } from './tests/of-discovery.ts';

export interface KnownListing {
  tree: string;
  listing: Listing;
  takenAt: number;
}

/** The latest discovery on each branch, so that a tree is not listed twice. */
export class Listings {
  readonly #clean: CleanCheckout;
  readonly #memory: TestMemory;
  readonly #byBranch = new Map<string, KnownListing>();

  constructor(clean: CleanCheckout, memory: TestMemory) {
    this.#clean = clean;
    this.#memory = memory;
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
    if (!known) return this.remember(branch, revision, await this.#clean.discover(revision.commit, context, signal));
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
