import * as z from 'zod';
import { choice, strictObject, wholeNumber } from './primitives.ts';

/** A share of the number, or an amount in its own unit. */
export type MinGain = { share: number } | { amount: number };

const DEFAULT_MIN_GAIN: MinGain = { share: 0.02 };
const DEFAULT_SAMPLES = 10;
/** With fewer, even two samples that do not overlap are barely significant. */
const MIN_SAMPLES = 5;
export const MAX_SAMPLES = 200;
/** Stands for every name that has no entry of its own. */
export const OTHER_NAMES = '*';

const MIN_GAIN_PROBLEM = "must be a share below 100%, such as 2%, or an amount in the number's own unit.";
const minGain = z.union([
  z
    .string()
    .regex(/^\d{1,2}(\.\d+)? ?%$/, MIN_GAIN_PROBLEM)
    .transform((written): MinGain => ({ share: Number.parseFloat(written) / 100 })),
  z
    .number({ error: MIN_GAIN_PROBLEM })
    .min(0, MIN_GAIN_PROBLEM)
    .transform((amount): MinGain => ({ amount })),
]);

/** One value for every number, or a value for each by its name. */
const byName = <Value>(value: z.ZodType<Value>) =>
  z.union([value.transform((one): Record<string, Value> => ({ [OTHER_NAMES]: one })), z.record(z.string(), value)]);

export const improveSchema = strictObject({
  direction: byName(choice(['lower', 'higher'])),
  goal: byName(z.number()).optional(),
  min_gain: byName(minGain).optional(),
  samples: byName(wholeNumber(MIN_SAMPLES, MAX_SAMPLES)).optional(),
});

export type Improve = z.output<typeof improveSchema>;

/** What `improve` asks of one number. */
export interface Aim {
  direction: 'lower' | 'higher';
  goal?: number;
  minGain: MinGain;
  samples: number;
}

export function valueFor<Value>(name: string, values: Record<string, Value> = {}): Value | undefined {
  return values[Object.hasOwn(values, name) ? name : OTHER_NAMES];
}

/** Discovery has made sure that `name` has a direction. */
export function aimOf({ direction, goal, min_gain, samples }: Improve, name: string): Aim {
  return {
    direction: valueFor(name, direction) as Aim['direction'],
    goal: valueFor(name, goal),
    minGain: valueFor(name, min_gain) ?? DEFAULT_MIN_GAIN,
    samples: valueFor(name, samples) ?? DEFAULT_SAMPLES,
  };
}

/** The least change to `value` that counts, in its own unit. */
export const leastGain = ({ minGain }: Aim, value: number): number =>
  'share' in minGain ? minGain.share * Math.abs(value) : minGain.amount;
