import {
  errorFunction,
  median,
  medianAbsoluteDeviation,
  probit,
  sampleStandardDeviation,
  sum,
  wilcoxonRankSum,
} from 'simple-statistics';
import { groupBy } from '../../sys/group-by.ts';

export const SIGNIFICANCE = 0.05;
/** Of one test. A gain has to pass two, which leaves 80%. */
const POWER = 0.9;
/** Of the Mann-Whitney test, beside a t-test, on normal noise. */
const EFFICIENCY = 3 / Math.PI;

const criticalZ = (): number => probit(1 - SIGNIFICANCE / 2);

export const isConstant = (values: number[]): boolean => values.every((value) => value === values[0]);

/** The standard deviation of the Mann-Whitney U if nothing differs, corrected for ties. */
function deviationOfU(one: number[], other: number[]): number {
  const size = one.length + other.length;
  const ties = sum(
    [...groupBy([...one, ...other], (value) => value).values()].map(({ length }) => length ** 3 - length),
  );
  return Math.sqrt(((one.length * other.length) / 12) * (size + 1 - ties / (size * (size - 1))));
}

/** The two-sided p-value of the Mann-Whitney test, by the normal approximation with a continuity correction. */
export function mannWhitney(one: number[], other: number[]): number {
  const expected = (one.length * (one.length + other.length + 1)) / 2;
  const distance = Math.abs(wilcoxonRankSum(one, other) - expected) - 0.5;
  return distance > 0 ? 1 - errorFunction(distance / deviationOfU(one, other) / Math.SQRT2) : 1;
}

/** Those of `tests` that are still significant after Holm's correction. */
export function holm<Test extends { p: number }>(tests: Test[]): Test[] {
  const ordered = tests.toSorted((a, b) => a.p - b.p);
  const end = ordered.findIndex(({ p }, rank) => p > SIGNIFICANCE / (tests.length - rank));
  return end < 0 ? ordered : ordered.slice(0, end);
}

/** The 95% interval of the shift from `before` to `after` that goes with the Mann-Whitney test (Hodges-Lehmann). */
export function shiftInterval(before: number[], after: number[]): number[] {
  const differences = after.flatMap((to) => before.map((from) => to - from)).sort((a, b) => a - b);
  const outside = Math.max(0, Math.floor(differences.length / 2 - criticalZ() * deviationOfU(before, after) - 0.5));
  return [differences[outside] as number, differences.at(-1 - outside) as number];
}

/** A standard deviation that outliers do not sway, as they do not sway the test. A coarse clock can make that zero. */
export const spreadOf = (values: number[]): number =>
  medianAbsoluteDeviation(values) / probit(0.75) || sampleStandardDeviation(values);

/** The smallest gain that lands four times in five, with this noise and `samples` runs of each side. */
export const smallestFindable = (values: number[], samples: number): number =>
  (criticalZ() + probit(POWER)) * spreadOf(values) * Math.sqrt(2 / (samples * EFFICIENCY));

export { median };
