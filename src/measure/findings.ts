import type { Finding, Target } from '../state/target.ts';
import type { RuleCount } from '../sys/text/rule-counts.ts';

/** A finding that the tool has been told not to report, or a test that was skipped. */
export interface Silenced extends Pick<Finding, 'file' | 'rule' | 'test'> {
  /** It is covered by a count in a baseline file, and not by a comment. */
  byBaseline?: boolean;
}

/** What a tool's report says beside its findings, by which to tell a finding that was fixed from one that was hidden. */
export interface Coverage {
  silenced: Silenced[];
  /** The tests that passed. */
  passed: Pick<Finding, 'file' | 'test'>[];
  /** Whether a fatal finding kept the tool from looking at other files too. */
  isCutShort: boolean;
}

/** The commonest rule first. */
export function countByRule(targets: Iterable<Target>): RuleCount[] {
  const counts = new Map<string, number>();
  for (const { findings = [] } of targets)
    for (const { rule } of findings) counts.set(rule, (counts.get(rule) ?? 0) + 1);
  return [...counts]
    .map(([rule, amount]) => ({ rule, count: amount }))
    .sort((a, b) => b.count - a.count || (a.rule < b.rule ? -1 : 1));
}
