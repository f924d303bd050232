import type { Listing } from '../../measure/discover.ts';
import { DiscoveryError } from '../../measure/discover.ts';
import { Ratchet } from '../../measure/ratchet.ts';
import type { Rename } from '../../measure/removal.ts';
import { Removals } from '../../measure/removal.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { Effect } from '../../state/journal/events.ts';
import type { Target } from '../../state/target.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { renamesBetween } from '../../sys/git/trees.ts';
import type { CleanCheckout } from '../../workspace/clean-checkout.ts';
import type { Part, Stack } from '../stack.ts';
import { objectionOfRatchet } from './findings.ts';
import type { Gate } from './gate.ts';
import { blame, refusal } from './gate.ts';

/** The list that a stack leaves, and what it does to each target that it helps. */
export interface StackOutcome {
  listing: Listing;
  effects: Map<string, Effect>;
}

/** Runs discovery on the top of a stack, and compares it with the tip's. */
export class DiscoveryGate {
  readonly #clean: CleanCheckout;
  readonly #before: Listing;
  readonly #context: CommandContext;
  readonly #signal: AbortSignal;
  readonly #listings = new Map<string, Listing | DiscoveryError>();

  constructor(clean: CleanCheckout, tip: Revision, before: Listing, context: CommandContext, signal: AbortSignal) {
    this.#clean = clean;
    this.#before = before;
    this.#context = context;
    this.#signal = signal;
    this.#listings.set(tip.tree, before);
  }

  /** Whether a part's targets are still there to be fixed. */
  isNeeded({ targets }: Part): boolean {
    return targets.some(({ id }) => this.#before.targets.has(id));
  }

  readonly judge: Gate = async (stack) => {
    const after = await this.#discover(stack.top);
    if (after instanceof DiscoveryError) return refusal('broke discovery', 'discovery fails with it.', after.message);

    if (after.coverage)
      return objectionOfRatchet(stack, new Ratchet(this.#before, after), this.#clean.workspace.fromRoot);

    const stillListed = stack.parts.filter(({ targets }) => targets.every(({ id }) => after.targets.has(id)));
    if (stillListed.length > 0)
      return blame(stillListed, refusal('still present', 'discovery still lists the target with it.'));
    const gone = stack.parts
      .flatMap(({ targets }) => targets.map(({ id }) => id))
      .filter((id) => this.#before.targets.has(id) && !after.targets.has(id));
    if ((await this.#removals(stack, after)).covers(gone)) return undefined;
    return refusal('still present', 'discovery lists the same target under a new name or line number with it.');
  };

  /** For a stack that has passed: the targets that it takes off the list, its own or not. */
  async removed(stack: Stack): Promise<Target[]> {
    const { effects } = await this.outcomeOf(stack);
    return [...this.#before.targets.values()].filter(({ id }) => effects.get(id) === 'removed');
  }

  /** For a stack that has passed. */
  async outcomeOf(stack: Stack): Promise<StackOutcome> {
    const listing = (await this.#discover(stack.top)) as Listing;
    const ratchet = listing.coverage && new Ratchet(this.#before, listing);
    const removals = ratchet ? undefined : await this.#removals(stack, listing);
    const own = new Set(stack.layers.flatMap(({ submission }) => targetsOf(submission.attempt).map(({ id }) => id)));
    const effects = new Map<string, Effect>();
    for (const id of this.#before.targets.keys()) {
      if (listing.targets.has(id)) {
        if (own.has(id) && ratchet && ratchet.change(id) < 0) effects.set(id, 'progressed');
      } else if (own.has(id) || (removals?.isCleared(id) ?? true)) {
        effects.set(id, 'removed');
      }
    }
    return { listing, effects };
  }

  async #discover({ commit, tree }: Revision): Promise<Listing | DiscoveryError> {
    const listing =
      this.#listings.get(tree) ??
      (await this.#clean.discover(commit, this.#context, this.#signal).catch((error: unknown) => {
        if (error instanceof DiscoveryError) return error;
        throw error;
      }));
    this.#listings.set(tree, listing);
    return listing;
  }

  async #removals({ layers }: Stack, after: Listing): Promise<Removals> {
    const { template, fromRoot } = this.#clean.workspace;
    const renames: Rename[] = [];
    for (const { parent, revision, files } of layers) {
      if (!files.some(({ status }) => status === 'D')) continue;
      const pairs = await renamesBetween(template.git.with({ signal: this.#signal }), parent.tree, revision.tree);
      renames.push(...pairs.map(([from, to]): Rename => [fromRoot(from), fromRoot(to)]));
    }
    return new Removals(this.#before.targets.keys(), after.targets.keys(), renames);
  }
}
