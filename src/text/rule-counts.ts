import { count, grouped, oneLine, someOf } from './phrases.ts';

const MAX_RULES = 5;

export const totalOf = (counts: { count: number }[]): number => counts.reduce((sum, each) => sum + each.count, 0);

/** "12 findings: 9 no-var, 3 eqeqeq". */
export function findingsPhrase(counts: { rule: string; count: number }[]): string {
  const rules = counts.map((each) => `${grouped(each.count)} ${oneLine(each.rule, 60)}`);
  return [count(totalOf(counts), 'finding'), someOf(rules, MAX_RULES).join(', ')].filter(Boolean).join(': ');
}
