import type { Assignment } from '../exec/attempt-files.ts';
import type { CommandOutput } from '../exec/runner.ts';
import type { CommandContext } from '../exec/variables.ts';
import type { Revision } from '../git/repository.ts';
import type { Listing } from '../targets/discover.ts';
import type { Target } from '../targets/identity.ts';
import type { CleanCheckout } from './checkout/clean-checkout.ts';
import type { LocalProxy } from './local-proxy.ts';
import { firstListing } from './preflight.ts';
import type { World } from './world.ts';

interface KnownListing {
  tree: string;
  listing: Listing;
  takenAt: number;
}

/** The world with landing: the branch's tip in the clean checkout. Nothing in the user's folder can make a target look fixed. */
export class TipWorld implements World {
  readonly #clean: CleanCheckout;
  readonly #project: World;
  readonly #proxy: LocalProxy;
  #known?: KnownListing;
  /** The targets that only the project lists. Undefined until the preflight has been made. */
  #untracked?: Target[];

  constructor(clean: CleanCheckout, project: World, proxy: LocalProxy) {
    this.#clean = clean;
    this.#project = project;
    this.#proxy = proxy;
  }

  async list(context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const { site } = this.#clean;
    if (site.current.loop.spec.runtime.done_when === 'verified') return this.#project.list(context, signal);
    const tip = await site.tip(signal);
    const listing = await this.#freshListing(tip, context, signal);
    this.#untracked = this.#untracked?.filter(({ id }) => !listing.targets.has(id));
    if (!this.#untracked?.length) return listing;
    return {
      ...listing,
      targets: new Map([...listing.targets, ...this.#untracked.map((target) => [target.id, target] as const)]),
    };
  }

  latest(): Listing | undefined {
    return this.#known?.listing;
  }

  /** What a stack is compared with. */
  async baseline(tip: Revision, context: CommandContext, signal: AbortSignal): Promise<Listing> {
    if (this.#known?.tree === tip.tree) return this.#known.listing;
    return this.remember(tip, await this.#clean.discover(tip.commit, context, signal));
  }

  remember({ tree }: Revision, listing: Listing): Listing {
    this.#known = { tree, listing, takenAt: Date.now() };
    return listing;
  }

  async verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput> {
    return this.#clean.verify(await this.#clean.site.tip(signal), command, assignment, signal);
  }

  async localProxy(command: string, context: CommandContext, signal: AbortSignal): Promise<CommandOutput> {
    return this.#proxy.onTip(command, await this.#clean.site.tip(signal), context, signal);
  }

  async #freshListing(tip: Revision, context: CommandContext, signal: AbortSignal): Promise<Listing> {
    if (!this.#untracked) {
      const { listing, untracked } = await firstListing(this.#clean, this.#project, tip, context, signal);
      this.#untracked = untracked;
      return this.remember(tip, listing);
    }
    const before = this.#known?.tree === tip.tree ? this.#known.listing : undefined;
    // Findings depend on the files alone, so the discovery of what landed is the fresh list.
    const age = Date.now() - (this.#known?.takenAt ?? 0);
    if (before?.coverage && age < this.#clean.site.current.loop.spec.runtime.refresh_after) return before;

    const listing = await this.#clean.discover(tip.commit, context, signal);
    // No commit accounts for a target that vanishes while the tip stands still, so it is looked for once more.
    const hasLost = before !== undefined && [...before.targets.keys()].some((id) => !listing.targets.has(id));
    return this.remember(tip, hasLost ? await this.#clean.discover(tip.commit, context, signal) : listing);
  }
}
