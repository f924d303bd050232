import type { Finding, Target } from '../../state/target.ts';
import { groupBy } from '../../sys/group-by.ts';

/** A target that is new or, with a format, a rule of which a target has more findings. */
export interface Gain {
  id: string;
  rule?: string;
  before: number;
  after: number;
  /** All that the target now has of that rule. Lines move, so which of them are new is not known. */
  findings?: Finding[];
}

const byRule = (findings: Finding[] = []): Map<string, Finding[]> => groupBy(findings, ({ rule }) => rule);

/** What `after` has and `before` has not, by counts. */
export function gainsBetween(before: Map<string, Target>, after: Map<string, Target>): Gain[] {
  return [...after.values()].flatMap(({ id, findings }): Gain[] => {
    if (!findings) return before.has(id) ? [] : [{ id, before: 0, after: 1 }];
    const earlier = byRule(before.get(id)?.findings);
    return [...byRule(findings)]
      .map(([rule, now]) => ({ id, rule, before: earlier.get(rule)?.length ?? 0, after: now.length, findings: now }))
      .filter((gain) => gain.after > gain.before);
  });
}
