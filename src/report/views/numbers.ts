import { describeChange, describeGoal, figure } from '../../state/numbers.ts';
import { count } from '../../sys/text/phrases.ts';
import type { NumberHistory } from '../schema.ts';

export type ChartedTry = NumberHistory['tries'][number] & { serial: number };

/** The last `most` tries, each with its place among all. */
export const lastTries = ({ tries }: NumberHistory, most: number): ChartedTry[] =>
  tries.map((each, index) => ({ ...each, serial: index + 1 })).slice(-most);

/** What a report says of a number, after its name. */
export function numberFacts(number: NumberHistory): string {
  const { value, start_to_end: whole, tries } = number;
  const kept = tries.filter(({ fate }) => fate === 'kept').length;
  return [
    `${figure(value)} (${describeGoal(number)}).`,
    whole &&
      `From the start of this run to its end: ${figure(whole.before)} → ${figure(whole.after)} (${describeChange(whole)}).`,
    tries.length > 0 && `${kept} of ${count(tries.length, 'try', 'tries')} kept.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function tryFacts({ serial, fate, symptom, shift }: ChartedTry): string {
  const measured = shift ? `${figure(shift.after)} (${describeChange(shift)})` : 'not measured';
  return `Try ${serial}: ${measured}, ${fate}${symptom ? `: ${symptom}` : ''}`;
}
