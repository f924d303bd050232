import type { Delivery } from '../../deliver/delivery.ts';
import { type Destination, MAIN } from '../../deliver/destination.ts';
import type { Judges } from '../../judge/judges.ts';
import type { Listing } from '../../measure/discover.ts';
import { type Measurer, projectMeasurer } from '../../measure/measurer.ts';
import type { Assignment } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import type { Target } from '../../state/target.ts';
import { firstListing, requireLikeProject } from './preflight.ts';

/** The world with landing: the destination's tip in the clean checkout. Nothing in the user's folder can make a target look fixed. */
export class TipMeasurer implements Measurer {
  readonly delivery?: Delivery;
  readonly #judges: Judges;
  readonly #destination: Destination;
  readonly #project: Measurer;
  /** The targets that only the project lists. Undefined until the preflight has been made. */
  #untracked?: Target[];

  constructor(judges: Judges, destination: Destination) {
    const { current, runner } = judges.clean.workspace;
    this.delivery = destination.delivery;
    this.#judges = judges;
    this.#destination = destination;
    this.#project = projectMeasurer(current, runner);
  }

  async list(context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const { clean, listings } = this.#judges;
    const isListed = clean.workspace.current.loop.spec.runtime.done_when === 'gone';
    if (isListed && !this.#untracked && this.#destination.isApart) {
      const head = await clean.workspace.tip(signal);
      listings.remember(MAIN, head, await requireLikeProject(clean, this.#project, head, context, signal));
      this.#untracked = [];
    }
    await this.#destination.catchUp?.(context, signal);
    if (!isListed) return this.#project.list(context, signal);

    const listing = await this.#freshListing(context, signal);
    this.#untracked = this.#untracked?.filter(({ id }) => !listing.targets.has(id));
    if (!this.#untracked?.length) return listing;
    return {
      ...listing,
      targets: new Map([...listing.targets, ...this.#untracked.map((target) => [target.id, target] as const)]),
    };
  }

  latest(): Listing | undefined {
    return this.#judges.listings.latest(MAIN)?.listing;
  }

  async verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput> {
    return this.#judges.clean.verify(await this.#destination.tip(signal), command, assignment, signal);
  }

  async runTests(command: string, context: CommandContext, signal: AbortSignal): Promise<CommandOutput> {
    return this.#judges.proxy.onTip(command, await this.#destination.tip(signal), context, signal);
  }

  async #freshListing(context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const { clean, listings } = this.#judges;
    const tip = await this.#destination.tip(signal);
    if (!this.#untracked) {
      const { listing, untracked } = await firstListing(clean, this.#project, tip, context, signal);
      this.#untracked = untracked;
      return listings.remember(MAIN, tip, listing);
    }
    const known = listings.latest(MAIN);
    const before = known?.tree === tip.tree ? known.listing : undefined;
    // Findings depend on the files alone, so the discovery of what landed is the fresh list.
    const age = Date.now() - (known?.takenAt ?? 0);
    if (before?.coverage && age < clean.workspace.current.loop.spec.runtime.refresh_after) return before;

    const listing = await clean.discover(tip.commit, context, signal);
    // No commit accounts for a target that vanishes while the tip stands still, so it is looked for once more.
    const hasLost = before !== undefined && [...before.targets.keys()].some((id) => !listing.targets.has(id));
    return listings.remember(MAIN, tip, hasLost ? await clean.discover(tip.commit, context, signal) : listing);
  }
}
