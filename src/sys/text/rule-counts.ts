import { count, grouped, oneLine, someOf } from './phrases.ts';

const MAX_RULES = 5;

export const totalOf = (counts: { count: number }[]): number => counts.reduce((sum, each) => sum + each.count, 0);

/** "12 findings: 9 no-var, 3 eqeqeq". `spell` marks up a rule's name. */
export function findingsPhrase(
  counts: RuleCount[],
  { most = MAX_RULES, spell = (rule: string): string => oneLine(rule, 60) } = {},
): string {
  const rules = counts.map((each) => `${grouped(each.count)} ${spell(each.rule)}`);
  return [count(totalOf(counts), 'finding'), someOf(rules, most).join(', ')].filter(Boolean).join(': ');
}

export interface RuleCount {
  rule: string;
  count: number;
}
