import { DiscoveryError } from '../measure/command.ts';
import type { Comparison, Diff, Gain } from '../measure/compare.ts';
import { compare } from '../measure/compare.ts';
import type { Listing } from '../measure/discover.ts';
import type { Rename } from '../measure/moved-ids.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Effect } from '../state/journal/events.ts';
import type { Revision } from '../sys/git/repository.ts';
import { renamesBetween } from '../sys/git/trees.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';
import type { Part } from './change.ts';
import type { Stack } from './stack.ts';

/** Each holds a whole list, and a round can refuse any number of changes. */
const MAX_KEPT = 16;

/** The list that a stack leaves, compared with the one before it. */
export interface StackOutcome extends Comparison {
  listing: Listing;
  /** What it does to each target that it helps. */
  effects: Map<string, Effect>;
}

/** A target that is not the stack's own may only have moved to another line, unless none like it is left. */
function effectsOf({ layers }: Stack, gains: Gain[]): Map<string, Effect> {
  const own = new Set(layers.flatMap(({ submission }) => submission.targets.map(({ id }) => id)));
  const helped = gains.filter(({ id, kind, after }) => own.has(id) || (kind === 'gone' && after === 0));
  return new Map(helped.map(({ id, kind }) => [id, kind === 'gone' ? 'removed' : 'progressed']));
}

/** Runs discovery on the tops of the stacks that are built on one tip, once for each tree. */
export class StackDiscovery {
  readonly before: Listing;
  readonly #clean: CleanCheckout;
  readonly #context: CommandContext;
  readonly #byTree = new Map<string, (Comparison & { listing: Listing }) | DiscoveryError>();

  constructor(clean: CleanCheckout, base: Revision, before: Listing, context: CommandContext) {
    this.before = before;
    this.#clean = clean;
    this.#context = context;
    this.#byTree.set(base.tree, { listing: before, gains: [], losses: [] });
  }

  /** Whether a part's targets are still there to be fixed. */
  isNeeded({ targets }: Part): boolean {
    return targets.some(({ id }) => this.before.targets.has(id));
  }

  /** The error, if discovery fails with the stack. */
  async outcomeOf(stack: Stack, signal: AbortSignal): Promise<StackOutcome | DiscoveryError> {
    const found = this.#byTree.get(stack.top.tree) ?? (await this.#measure(stack, signal));
    this.#byTree.delete(stack.top.tree);
    this.#byTree.set(stack.top.tree, found);
    for (const tree of [...this.#byTree.keys()].slice(0, -MAX_KEPT)) this.#byTree.delete(tree);
    return found instanceof DiscoveryError ? found : { ...found, effects: effectsOf(stack, found.gains) };
  }

  async #measure(stack: Stack, signal: AbortSignal): Promise<(Comparison & { listing: Listing }) | DiscoveryError> {
    try {
      const listing = await this.#clean.discover(stack.top.commit, this.#context, signal);
      return { listing, ...compare(this.before, listing, await this.#diffOf(stack, signal)) };
    } catch (error) {
      if (error instanceof DiscoveryError) return error;
      throw error;
    }
  }

  async #diffOf({ layers }: Stack, signal: AbortSignal): Promise<Diff> {
    const { template, fromRoot } = this.#clean.workspace;
    const renames: Rename[] = [];
    for (const { parent, revision, files } of layers) {
      if (!files.some(({ status }) => status === 'D')) continue;
      const pairs = await renamesBetween(template.git.with({ signal }), parent.tree, revision.tree);
      renames.push(...pairs.map(([from, to]): Rename => [fromRoot(from), fromRoot(to)]));
    }
    return { renames };
  }
}
