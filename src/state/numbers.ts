import * as z from 'zod';
import { grouped, oneLine } from '../sys/text/phrases.ts';

/** The symptom of a try that made its number no better. */
export const NO_GAIN = 'no gain';

/** Where one number stands. It is also its target's record. */
export const readingSchema = z.object({
  name: z.string(),
  value: z.number().describe('The median of its runs.'),
  direction: z.enum(['lower', 'higher']),
  goal: z.number().optional(),
});
export type Reading = z.output<typeof readingSchema>;

/** One number on two commits, which were measured in turns. */
export const shiftSchema = z.object({
  name: z.string(),
  before: z.number(),
  after: z.number(),
  interval: z
    .array(z.number())
    .optional()
    .describe('The ends of the 95% interval of `after - before`. An exact number has none.'),
});
export type Shift = z.output<typeof shiftSchema>;

/** What an attempt tried on a number. A change that was refused before it was measured has no shifts. */
export const trySchema = z.object({ files: z.array(z.string()), shifts: z.array(shiftSchema) });
export type Try = z.output<typeof trySchema>;

export const meetsGoal = ({ value, direction, goal }: Reading): boolean =>
  goal !== undefined && (direction === 'lower' ? value <= goal : value >= goal);

/** To five significant digits, or whole. */
export function figure(value: number): string {
  return Math.abs(value) >= 1e4 ? grouped(Math.round(value)) : String(+value.toPrecision(5));
}

/** `amount` as a share of `whole`, or as itself if that is zero. */
export function shareOf(amount: number, whole: number): string {
  if (whole === 0) return figure(amount);
  const percent = (100 * amount) / Math.abs(whole);
  return `${Number(Math.abs(percent) < 1 ? percent.toPrecision(1) : percent.toFixed(1))}%`;
}

/** Such as "-10.2%, 95% interval -12.4% to -8.1%". */
export function describeChange({ before, after, interval }: Shift): string {
  const signed = (amount: number): string => (amount > 0 ? '+' : '') + shareOf(amount, before);
  return signed(after - before) + (interval ? `, 95% interval ${interval.map(signed).join(' to ')}` : '');
}

export const describeShift = (shift: Shift): string =>
  `${oneLine(shift.name, 200)} ${figure(shift.before)} → ${figure(shift.after)} (${describeChange(shift)})`;

export function describeGoal(reading: Reading): string {
  const { direction, goal } = reading;
  if (goal === undefined) return `${direction} is better`;
  return `goal: at ${direction === 'lower' ? 'most' : 'least'} ${figure(goal)}${meetsGoal(reading) ? ', met' : ''}`;
}

export const describeReading = (reading: Reading): string =>
  `${oneLine(reading.name, 200)} ${figure(reading.value)} (${describeGoal(reading)})`;
