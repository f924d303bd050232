import { isDeepStrictEqual } from 'node:util';
import type { Improve } from '../../spec/improve.ts';
import { aimOf } from '../../spec/improve.ts';
import type { DiscoveryCommand } from '../../spec/schema.ts';
import type { Shift } from '../../state/numbers.ts';
import { DiscoveryError } from '../command.ts';
import type { Comparison } from '../compare.ts';
import { compare } from '../compare.ts';
import type { Listing } from '../discover.ts';
import type { Measured, Numbers } from './numbers.ts';
import { listingOf, samplesFor, shiftsBetween } from './numbers.ts';
import { isConstant } from './statistics.ts';

/** The equal values by which a loop's numbers count as exact, and by which those of each later tree are believed. */
const RUNS_TO_CALIBRATE = 5;
const RUNS_TO_CONFIRM = 3;
/** The fewest from which the noise is estimated. */
const RUNS_FOR_NOISE = 10;

/** A tree to be measured. */
export interface Side {
  tree: string;
  /** Runs discovery on it once, in one of two checkouts. */
  run(checkout: number): Promise<Numbers>;
}

/** Two trees that were measured in turns. Its gains and losses have held twice. */
export interface Sampled extends Comparison {
  before: Listing & Measured;
  after: Listing & Measured;
  shifts: Shift[];
}

/** Decides how often, in what order and where numbers are measured. */
export class Sampler {
  readonly #improve: Improve;
  readonly #command: DiscoveryCommand;
  /** The numbers that have ever differed between two runs of one tree. */
  readonly noisy = new Set<string>();
  /** By tree: the runs so far, while all numbers are exact. Undefined before the first baseline. */
  #exact?: Map<string, Numbers>;
  #samples = 0;

  /** `command` is named if the numbers cannot be used. */
  constructor(improve: Improve, command: DiscoveryCommand) {
    this.#improve = improve;
    this.#command = command;
  }

  /** Where one tree stands. The first call also finds out which numbers are exact. */
  async baseline(side: Side): Promise<Listing & Measured> {
    const numbers: Numbers = new Map();
    const wanted = (): number =>
      this.noisy.size > 0 ? Math.max(this.#samples, RUNS_FOR_NOISE) : this.#exact ? 1 : RUNS_TO_CALIBRATE;
    for (let run = 0; run < wanted(); run++) this.#add(numbers, await side.run(run % 2));
    this.#exact = new Map([[side.tree, numbers]]);
    this.#allowForNoise(numbers);
    return this.#listing(numbers);
  }

  /** The second sample is taken only if `matters` finds something in the first. Without it, there are no gains or losses. */
  async inTurns(before: Side, after: Side, matters: (first: Comparison) => boolean): Promise<Sampled> {
    if (!this.#exact) await this.baseline(before);
    const exact = this.noisy.size === 0 && (await this.#exactly(before, after));
    if (exact) return exact;

    const first = await this.#sample(before, after, 0);
    if (!matters(first)) return { ...first, gains: [], losses: [] };
    // The two change places, so that a checkout which is simply faster wins only once.
    const second = await this.#sample(before, after, 1);
    const pooled = (side: 'before' | 'after'): Numbers => this.#add(new Map(first[side].numbers), second[side].numbers);
    const both = this.#compare(pooled('before'), pooled('after'));
    return {
      ...both,
      gains: both.gains.filter(({ id }) => [first, second].every(({ gains }) => gains.some((gain) => gain.id === id))),
      losses: both.losses.filter((loss) =>
        [first, second].every(({ losses }) => losses.some((other) => isDeepStrictEqual(other, loss))),
      ),
    };
  }

  /** Undefined if the numbers turn out not to be exact after all, as those of a coarse clock may. */
  async #exactly(before: Side, after: Side): Promise<Sampled | undefined> {
    const was = this.#add(new Map(this.#exact?.get(before.tree)), await before.run(0));
    const is = this.#add(new Map(), await after.run(1));
    const differs = shiftsBetween(was, is).some((shift) => shift.before !== shift.after);
    const confirm = async (side: Side, numbers: Numbers): Promise<void> => {
      for (let runs = [...numbers.values()][0]?.length ?? 0; differs && runs < RUNS_TO_CONFIRM; runs++)
        this.#add(numbers, await side.run((runs + 1) % 2));
    };
    await confirm(before, was);
    await confirm(after, is);
    this.#exact = new Map([
      [before.tree, was],
      [after.tree, is],
    ]);
    return this.noisy.size === 0 ? this.#compare(was, is) : undefined;
  }

  async #sample(before: Side, after: Side, checkoutOfBefore: number): Promise<Sampled> {
    const [was, is]: [Numbers, Numbers] = [new Map(), new Map()];
    const runs = [
      async () => this.#add(was, await before.run(checkoutOfBefore)),
      async () => this.#add(is, await after.run(1 - checkoutOfBefore)),
    ];
    // Each goes first in every other turn, so that a machine which is warming up favours neither.
    for (let turn = 0, turns = this.#samples; turn < turns; turn++)
      for (const run of turn % 2 === 0 ? runs : runs.toReversed()) await run();
    this.#allowForNoise(was);
    return this.#compare(was, is);
  }

  /** A machine may grow noisier during a run. Only later samples get longer, so no result decides its own count. */
  #allowForNoise(numbers: Numbers): void {
    const measured = { numbers, improve: this.#improve };
    for (const name of numbers.keys()) this.#samples = Math.max(this.#samples, samplesFor(measured, name));
  }

  #add(numbers: Numbers, more: Numbers): Numbers {
    if (numbers.size > 0 && (more.size !== numbers.size || [...more.keys()].some((name) => !numbers.has(name))))
      throw new DiscoveryError(this.#command, 'printed other names than on its last run.\nPrint the same each time.');
    for (const [name, values] of more) {
      const all = [...(numbers.get(name) ?? []), ...values];
      numbers.set(name, all);
      if (!isConstant(all)) this.noisy.add(name);
      this.#samples = Math.max(this.#samples, aimOf(this.#improve, name).samples);
    }
    return numbers;
  }

  #listing(numbers: Numbers): Listing & Measured {
    return listingOf({ numbers, improve: this.#improve });
  }

  #compare(was: Numbers, is: Numbers): Sampled {
    const [before, after] = [this.#listing(was), this.#listing(is)];
    return { before, after, shifts: shiftsBetween(was, is), ...compare(before, after) };
  }
}
