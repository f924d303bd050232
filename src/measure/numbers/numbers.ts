import type { Improve } from '../../spec/improve.ts';
import { aimOf, leastGain, MAX_SAMPLES, OTHER_NAMES, valueFor } from '../../spec/improve.ts';
import type { Reading, Shift } from '../../state/numbers.ts';
import { figure, meetsGoal, shareOf } from '../../state/numbers.ts';
import type { Target } from '../../state/target.ts';
import { didYouMean, oneLine } from '../../sys/text/phrases.ts';
import {
  holm,
  isConstant,
  mannWhitney,
  median,
  SIGNIFICANCE,
  shiftInterval,
  smallestFindable,
  spreadOf,
} from './statistics.ts';

/** By name: its value in each run. */
export type Numbers = Map<string, number[]>;

/** The numbers of one tree, and what is asked of them. */
export interface Measured {
  numbers: Numbers;
  improve: Improve;
}

export function readingsOf({ numbers, improve }: Partial<Measured>): Reading[] {
  return [...(numbers ?? [])].map(([name, values]) => {
    const { direction, goal } = aimOf(improve as Improve, name);
    return { name, value: median(values), direction, ...(goal !== undefined && { goal }) };
  });
}

/** Each number is a target until it meets its goal. */
export function listingOf(measured: Measured): Measured & {
  targets: Map<string, Target>;
  discovered: number;
  warnings: string[];
} {
  const names = [...measured.numbers.keys()];
  const warnings = Object.entries(measured.improve).flatMap(([key, values = {}]) =>
    Object.keys(values)
      .filter((name) => name !== OTHER_NAMES && !names.includes(name))
      .map(
        (name) =>
          `runtime.improve.${key} names "${oneLine(name)}", which discovery does not print.${didYouMean(name, names)}`,
      ),
  );
  const open = readingsOf(measured).filter((reading) => !meetsGoal(reading));
  const targets = new Map(open.map((record) => [record.name, { id: record.name, record }]));
  return { ...measured, targets, discovered: names.length, warnings };
}

interface Pair {
  id: string;
  was: number[];
  is: number[];
  isExact: boolean;
}

function pairsOf(before: Numbers, after: Numbers): Pair[] {
  return [...before].flatMap(([id, was]) => {
    const is = after.get(id);
    return is ? { id, was, is, isExact: isConstant(was) && isConstant(is) } : [];
  });
}

export const shiftsBetween = (before: Numbers, after: Numbers): Shift[] =>
  pairsOf(before, after).map(({ id, was, is, isExact }) => ({
    name: id,
    before: median(was),
    after: median(is),
    ...(!isExact && { interval: shiftInterval(was, is) }),
  }));

/** The names of the numbers that have got better, and worse. An exact one needs no test, and no `min_gain`. */
export function changedNumbers(before: Numbers, { numbers, improve }: Measured): Record<'better' | 'worse', string[]> {
  const tests = pairsOf(before, numbers).map(({ id, was, is, isExact }) => {
    const aim = aimOf(improve, id);
    const gain = (median(is) - median(was)) * (aim.direction === 'lower' ? -1 : 1);
    const isLarge = isExact || Math.abs(gain) >= leastGain(aim, median(was));
    return { id, isExact, gain: isLarge ? gain : 0, p: isExact ? 0 : mannWhitney(was, is) };
  });
  // Any of many numbers may look worse by chance, while a gain has to be in the one that was aimed at.
  const corrected = [...tests.filter(({ isExact }) => isExact), ...holm(tests.filter(({ isExact }) => !isExact))];
  return {
    better: tests.filter(({ gain, p }) => gain > 0 && p <= SIGNIFICANCE).map(({ id }) => id),
    worse: corrected.filter(({ gain }) => gain < 0).map(({ id }) => id),
  };
}

const MOST_DEFAULT_SAMPLES = 30;
const SHARE_TO_FIND = 0.05;

/** The runs on each side of a comparison. Left out, they rise with the noise, so that a gain of 5% is still found. */
export function samplesFor({ numbers, improve }: Measured, name: string): number {
  const values = numbers.get(name) ?? [];
  const [aim, value] = [aimOf(improve, name), median(values)];
  if (valueFor(name, improve.samples) || isConstant(values)) return aim.samples;
  const wanted = Math.max(leastGain(aim, value), SHARE_TO_FIND * Math.abs(value));
  const needed = Math.ceil(aim.samples * (smallestFindable(values, aim.samples) / wanted) ** 2);
  return Math.min(MOST_DEFAULT_SAMPLES, Math.max(aim.samples, needed));
}

/** How noisy a number is, in words, and the cure if that hides a gain of `min_gain`. */
export function noiseOf({ numbers, improve }: Measured, name: string): { text: string; cure?: string } {
  const values = numbers.get(name) ?? [];
  const [aim, value] = [{ ...aimOf(improve, name), samples: samplesFor({ numbers, improve }, name) }, median(values)];
  const is = `${oneLine(name, 200)} is ${figure(value)}`;
  if (isConstant(values)) return { text: `${is} on every run, so any gain counts.` };

  const [findable, wanted] = [smallestFindable(values, aim.samples), leastGain(aim, value)];
  const text = `${is}, give or take ${shareOf(spreadOf(values), value)}, so ${aim.samples} samples can find a gain of about ${shareOf(findable, value)}.`;
  if (findable <= wanted || wanted === 0) return { text };
  const samples = Math.ceil(aim.samples * (findable / wanted) ** 2);
  const more = samples <= MAX_SAMPLES ? `raise its samples to ${samples} or more, ` : '';
  return {
    text: `${text} That is too noisy for its min_gain of ${shareOf(wanted, value)}.`,
    cure: `Raise runtime.improve.min_gain, ${more}or measure something steadier, such as CPU time.`,
  };
}
