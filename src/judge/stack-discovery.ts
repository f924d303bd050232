import { DiscoveryError } from '../measure/command.ts';
import type { Comparison, Gain } from '../measure/compare.ts';
import { compare } from '../measure/compare.ts';
import { type Diff, diffBetween } from '../measure/diff.ts';
import type { Listing } from '../measure/discover.ts';
import type { TestResult } from '../measure/tests/results.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Effect } from '../state/journal/events.ts';
import type { Shift } from '../state/numbers.ts';
import type { Revision } from '../sys/git/repository.ts';
import type { CleanCheckout } from '../workspace/clean-checkout.ts';
import type { NumberCheckouts } from '../workspace/number-checkouts.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Part } from './change.ts';
import { targetsIn } from './change.ts';
import type { Stack } from './stack.ts';
import type { TestMemory } from './tests/memory.ts';
import { withoutFlakes, withResults } from './tests/of-discovery.ts';

/** Each holds a whole list, and a round can refuse any number of changes. */
const MAX_KEPT = 16;

interface Compared extends Comparison {
  listing: Listing;
  diff: Diff;
  /** With `improve`: its own numbers, and any other that has changed. */
  shifts?: Shift[];
}

/** The list that a stack leaves, compared with the one before it. */
export interface StackOutcome extends Compared {
  /** What it does to each target that it helps. */
  effects: Map<string, Effect>;
}

export const diffOf = (
  { template, fromRoot }: Workspace,
  from: Revision,
  to: Revision,
  signal: AbortSignal,
): Promise<Diff> => diffBetween(template.git.with({ signal }), from.tree, to.tree, fromRoot);

/** A target that is not the stack's own may only have moved to another line, unless none like it is left. */
function effectsOf({ layers }: Stack, gains: Gain[]): Map<string, Effect> {
  const own = new Set(layers.flatMap(({ submission }) => submission.targets.map(({ id }) => id)));
  const helped = gains.filter((gain) => own.has(gain.id) || (gain.kind === 'gone' && gain.after === 0));
  return new Map(helped.map(({ id, kind }) => [id, kind === 'gone' ? 'removed' : 'progressed']));
}

/** Runs discovery on the tops of the stacks that are built on one tip, once for each tree. */
export class StackDiscovery {
  readonly base: Revision;
  readonly before: Listing;
  /** With `improve`: what the first stack measured, whether or not it passed. */
  shifts?: Shift[];
  readonly #clean: CleanCheckout;
  readonly #numbers: NumberCheckouts;
  readonly #memory: TestMemory;
  readonly #context: CommandContext;
  readonly #byTree = new Map<string, Compared | DiscoveryError>();
  /** `before`, with what further runs of its tests have shown. */
  #corrected: Listing;

  constructor(
    clean: CleanCheckout,
    memory: TestMemory,
    numbers: NumberCheckouts,
    base: Revision,
    before: Listing,
    context: CommandContext,
  ) {
    this.base = base;
    this.before = before;
    this.#corrected = before;
    this.#clean = clean;
    this.#numbers = numbers;
    this.#memory = memory;
    this.#context = context;
    this.#byTree.set(base.tree, {
      listing: before,
      diff: { renames: [], files: new Map(), added: [], patches: new Map() },
      gains: [],
      losses: [],
    });
  }

  /** Whether a part's targets are still there to be fixed. */
  isNeeded({ targets }: Part): boolean {
    return targets.some(({ id }) => this.before.targets.has(id));
  }

  /** The error, if discovery fails with the stack. */
  async outcomeOf(stack: Stack, signal: AbortSignal): Promise<StackOutcome | DiscoveryError> {
    const { tree } = stack.top;
    let found = this.#byTree.get(tree) ?? (await this.#measure(stack, signal));
    // A test may have turned out to be flaky since.
    if (!(found instanceof DiscoveryError) && found.listing.tests) found = this.#compare(found.listing, found.diff);
    this.#byTree.delete(tree);
    this.#byTree.set(tree, found);
    for (const old of [...this.#byTree.keys()].slice(0, -MAX_KEPT)) this.#byTree.delete(old);
    return found instanceof DiscoveryError ? found : { ...found, effects: effectsOf(stack, found.gains) };
  }

  /** Puts these results in place of those that one run gave, on the base and with the stack. */
  correct({ top }: Stack, { before, after }: { before: TestResult[]; after: TestResult[] }): void {
    this.#corrected = withResults(this.#corrected, before, this.#key);
    const found = this.#byTree.get(top.tree);
    if (found && !(found instanceof DiscoveryError)) found.listing = withResults(found.listing, after, this.#key);
  }

  get #key(): string[] {
    return this.#clean.workspace.current.loop.spec.target_identity_key;
  }

  #compare(after: Listing, diff: Diff): Compared {
    const listing = withoutFlakes(after, this.#memory, this.#key);
    return { listing, diff, ...compare(withoutFlakes(this.#corrected, this.#memory, this.#key), listing, diff) };
  }

  async #sample({ top, parts }: Stack, signal: AbortSignal): Promise<Compared> {
    const own = targetsIn(parts).map(({ id }) => id);
    const hasGained = ({ gains }: Comparison): boolean => gains.some(({ id }) => own.includes(id));
    const sampled = await this.#numbers.compare(this.base, top, { context: this.#context, signal }, hasGained);
    const { after: listing, losses } = sampled;
    const gains = sampled.gains.filter(({ id }) => this.before.targets.has(id));
    const changed = [...sampled.gains, ...losses].flatMap((delta) => ('id' in delta ? delta.id : []));
    const shifts = sampled.shifts.filter(({ name }) => own.includes(name) || changed.includes(name));
    this.shifts ??= shifts;
    return { listing, gains, losses, shifts, diff: await diffOf(this.#clean.workspace, this.base, top, signal) };
  }

  async #measure(stack: Stack, signal: AbortSignal): Promise<Compared | DiscoveryError> {
    const { top } = stack;
    try {
      if (this.before.numbers) return await this.#sample(stack, signal);
      const listing = await this.#clean.discover(top.commit, this.#context, signal);
      return this.#compare(listing, await diffOf(this.#clean.workspace, this.base, top, signal));
    } catch (error) {
      if (error instanceof DiscoveryError) return error;
      throw error;
    }
  }
}
