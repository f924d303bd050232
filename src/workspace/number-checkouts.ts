import { DiscoveryError } from '../measure/command.ts';
import type { Comparison } from '../measure/compare.ts';
import type { Listing } from '../measure/discover.ts';
import type { Numbers } from '../measure/numbers/numbers.ts';
import type { Sampled, Side } from '../measure/numbers/sampler.ts';
import { Sampler } from '../measure/numbers/sampler.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Improve } from '../spec/improve.ts';
import type { DiscoveryCommand, Spec } from '../spec/schema.ts';
import { OutageError } from '../sys/errors.ts';
import { removeTree } from '../sys/files/remove.ts';
import type { Revision } from '../sys/git/repository.ts';
import { CleanCheckout } from './clean-checkout.ts';
import type { Workspace } from './workspace.ts';

interface Asker {
  context: CommandContext;
  signal: AbortSignal;
}

/** The two checkouts in which numbers are measured, while no other command of the run is running. */
export class NumberCheckouts {
  readonly #workspace: Workspace;
  readonly #checkouts: CleanCheckout[];
  readonly #samplers = new WeakMap<Spec, Sampler>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#checkouts = ['numbers-1', 'numbers-2'].map((name) => new CleanCheckout(workspace, name));
  }

  isNoisy(name: string): boolean {
    return this.#sampler.noisy.has(name);
  }

  measure(revision: Revision, asker: Asker): Promise<Listing> {
    return this.#alone(asker, () => this.#sampler.baseline(this.#sideOf(revision, asker)));
  }

  /** A `DiscoveryError` is the doing of `after`. If `before` cannot be measured, that is an outage. */
  compare(before: Revision, after: Revision, asker: Asker, matters: (first: Comparison) => boolean): Promise<Sampled> {
    const base = this.#sideOf(before, asker);
    const run: Side['run'] = (checkout) =>
      base.run(checkout).catch((error: unknown) => {
        throw error instanceof DiscoveryError
          ? new OutageError(`In a checkout of ${before.commit.slice(0, 7)}: ${error.message}`)
          : error;
      });
    return this.#alone(asker, () => this.#sampler.inTurns({ ...base, run }, this.#sideOf(after, asker), matters));
  }

  /** A replan may change what is measured, so nothing that was learnt before it holds. */
  get #sampler(): Sampler {
    const { spec } = this.#workspace.current.loop;
    const sampler =
      this.#samplers.get(spec) ??
      new Sampler(spec.runtime.improve as Improve, spec.target_discovery_command[0] as DiscoveryCommand);
    this.#samplers.set(spec, sampler);
    return sampler;
  }

  /** Workers are waited for apart from other commands, since one may itself be waiting for this, in `create-loop verify`. */
  #alone<Result>({ signal }: Asker, run: () => Promise<Result>): Promise<Result> {
    const { activity, runner } = this.#workspace;
    return activity.inQuiet(signal, () => runner.lock.exclusive(run));
  }

  /** Each run finds a reset checkout and an empty temporary folder, so that no result can be kept there for the next. */
  #sideOf({ commit, tree }: Revision, { context, signal }: Asker): Side {
    const run = async (checkout: number): Promise<Numbers> => {
      const TMPDIR = this.#workspace.runner.temp.newFolder('n');
      const listing = await (this.#checkouts[checkout] as CleanCheckout)
        .discover(commit, context, signal, { TMPDIR })
        .finally(() => removeTree(TMPDIR));
      return listing.numbers as Numbers;
    };
    return { tree, run };
  }
}
