import { count, oneLine, someOf } from '../text/phrases.ts';
import type { RuleCount } from './findings.ts';

const SHOWN_RULES = 10;

/** Such as "12 findings: 9 no-var, 3 eqeqeq". `spell` marks up a rule's name. */
export function describeRules(rules: RuleCount[], spell: (rule: string) => string = oneLine): string {
  const total = rules.reduce((sum, each) => sum + each.count, 0);
  // A tool that names no rules, such as grep, has nothing to break the total down by.
  if (rules.length === 1 && rules[0]?.rule === 'finding') return count(total, 'finding');
  const parts = rules.map((each) => `${each.count} ${spell(each.rule)}`);
  return `${count(total, 'finding')}: ${someOf(parts, SHOWN_RULES).join(', ')}`;
}
