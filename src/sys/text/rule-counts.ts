import { sumOf } from '../sum.ts';
import { count, grouped, oneLine, someOf } from './phrases.ts';

const MAX_RULES = 5;

/** The rule of a finding whose tool names none. */
export const NO_RULE = 'finding';

export const totalOf = (counts: { count: number }[]): number => sumOf(counts, (each) => each.count);

/** "12 findings: 9 no-var, 3 eqeqeq". `spell` marks up a rule's name. */
export function findingsPhrase(
  counts: RuleCount[],
  { most = MAX_RULES, spell = (rule: string): string => oneLine(rule, 60) } = {},
): string {
  const isAllUnnamed = counts.every(({ rule }) => rule === NO_RULE);
  const rules = (isAllUnnamed ? [] : counts).map(
    ({ rule, count: amount }) => `${grouped(amount)} ${rule === NO_RULE ? 'with no rule' : spell(rule)}`,
  );
  return [count(totalOf(counts), 'finding'), someOf(rules, most).join(', ')].filter(Boolean).join(': ');
}

export interface RuleCount {
  rule: string;
  count: number;
}
