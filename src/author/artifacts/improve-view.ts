import type { Improve } from '../../spec/improve.ts';
import { aimOf, OTHER_NAMES, valueFor } from '../../spec/improve.ts';
import { figure } from '../../state/numbers.ts';

/** `runtime.improve` in words: a line for each name that it has, and one for the rest. */
export function describeImprove(improve: Improve, spell = (name: string): string => name): string[] {
  const all = Object.values(improve).flatMap((values = {}) => Object.keys(values));
  const named = [...new Set(all)].filter((name) => name !== OTHER_NAMES);
  return [...named, OTHER_NAMES].flatMap((name) => {
    const { direction, goal, minGain, samples } = aimOf(improve, name);
    if (!direction) return [];
    const subject = name !== OTHER_NAMES ? spell(name) : named.length > 0 ? 'Any other' : 'Each number';
    const limit = goal === undefined ? 'no goal' : `a goal of ${figure(goal)}`;
    const gain = 'share' in minGain ? `${figure(minGain.share * 100)}%` : figure(minGain.amount);
    return `${subject} should go ${direction}, with ${limit}. If it is noisy, a gain is at least ${gain}, over ${samples} samples${valueFor(name, improve.samples) ? '' : ' or more'}.`;
  });
}
