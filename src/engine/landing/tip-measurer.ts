import { type Destination, MAIN } from '../../deliver/destination.ts';
import type { Judge } from '../../judge/judge.ts';
import type { Listing } from '../../measure/discover.ts';
import type { Measurer, TestVerdict } from '../../measure/measurer.ts';
import type { Assignment } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Target } from '../../state/target.ts';
import { projectMeasurer } from '../../workspace/project-measurer.ts';
import { MetGoals } from '../numbers/met-goals.ts';
import { firstListing, requireLikeProject } from './preflight.ts';

/** Measures the destination's tip in the clean checkout. Nothing in the user's folder can make a target look fixed. */
export class TipMeasurer implements Measurer {
  readonly #judge: Judge;
  readonly #destination: Destination;
  readonly #project: Measurer;
  readonly #metGoals: MetGoals;
  /** The loop as it was at the last listing. */
  #listedFor?: Loop;
  /** The targets that only the project lists. Undefined until the preflight has been made. */
  #untracked?: Target[];

  constructor(judge: Judge, destination: Destination) {
    const { current, runner } = judge.clean.workspace;
    this.#judge = judge;
    this.#destination = destination;
    this.#metGoals = new MetGoals(judge);
    this.#project = projectMeasurer(current, runner);
  }

  /** For a destination that is apart from the user's checkout, before that is first synced. */
  async preflight(context: CommandContext, signal: AbortSignal): Promise<void> {
    if (!this.#isListed || this.#untracked || !this.#destination.isApart) return;
    const { clean, listings } = this.#judge;
    const head = await clean.workspace.tip(signal);
    listings.remember(MAIN, head, await requireLikeProject(this.#judge, this.#project, head, context, signal));
    this.#untracked = [];
  }

  async list(context: CommandContext, signal: AbortSignal): Promise<Listing> {
    if (!this.#isListed) return this.#project.list(context, signal);
    const listing = await this.#freshListing(context, signal);
    if (listing.numbers) return this.#metGoals.without(listing, await this.#destination.tip(signal), context, signal);
    this.#untracked = this.#untracked?.filter(({ id }) => !listing.targets.has(id));
    if (!this.#untracked?.length) return listing;
    return {
      ...listing,
      targets: new Map([...listing.targets, ...this.#untracked.map((target) => [target.id, target] as const)]),
    };
  }

  latest(): Listing | undefined {
    return this.#judge.listings.latest(MAIN)?.listing;
  }

  async verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput> {
    return this.#judge.clean.verify(await this.#destination.tip(signal), command, assignment, signal);
  }

  async runTests(context: CommandContext, signal: AbortSignal): Promise<TestVerdict> {
    return this.#judge.tests.verdict(await this.#destination.tip(signal), { context, signal });
  }

  get #isListed(): boolean {
    return this.#judge.workspace.current.loop.spec.runtime.done_when === 'gone';
  }

  async #freshListing(context: CommandContext, signal: AbortSignal): Promise<Listing> {
    const { clean, listings } = this.#judge;
    const tip = await this.#destination.tip(signal);
    const { loop } = clean.workspace.current;
    const isReplanned = (this.#listedFor ?? loop) !== loop;
    this.#listedFor = loop;
    if (!this.#untracked) {
      const { listing, untracked } = await firstListing(this.#judge, this.#project, tip, context, signal);
      this.#untracked = untracked;
      return listings.remember(MAIN, tip, listing);
    }
    const known = listings.latest(MAIN);
    const before = known?.tree === tip.tree ? known.listing : undefined;
    // Findings depend on the files alone, so the discovery of what landed is the fresh list.
    const age = Date.now() - (known?.takenAt ?? 0);
    if (before?.coverage && age < loop.spec.runtime.refresh_after) return before;
    // Numbers take many runs, and each change is measured against fresh ones anyway.
    if (before?.numbers && !isReplanned) return before;

    const listing = await listings.discover(tip, context, signal);
    // No commit accounts for a target that vanishes while the tip stands still, so it is looked for once more.
    const hasLost = before !== undefined && [...before.targets.keys()].some((id) => !listing.targets.has(id));
    return listings.remember(MAIN, tip, hasLost ? await listings.discover(tip, context, signal) : listing);
  }
}
