import type { Listing } from '../measure/discover.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';

export interface KnownListing {
  tree: string;
  listing: Listing;
  takenAt: number;
}

/** The latest discovery on each branch, so that a tree is not listed twice. */
export class Listings {
  readonly #clean: CleanCheckout;
  readonly #byBranch = new Map<string, KnownListing>();

  constructor(clean: CleanCheckout) {
    this.#clean = clean;
  }

  latest(branch: string): KnownListing | undefined {
    return this.#byBranch.get(branch);
  }

  async at(branch: string, revision: Revision, context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const known = [this.latest(branch), ...this.#byBranch.values()].find((each) => each?.tree === revision.tree);
    if (!known) return this.remember(branch, revision, await this.#clean.discover(revision.commit, context, signal));
    this.#byBranch.set(branch, known);
    return known.listing;
  }

  remember(branch: string, { tree }: Revision, listing: Listing): Listing {
    this.#byBranch.set(branch, { tree, listing, takenAt: Date.now() });
    return listing;
  }
}
