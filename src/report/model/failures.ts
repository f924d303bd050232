import type { FailureGroup, TargetHistory } from '../schema.ts';

/** A text with `…` for the number or hash in each id, as in `t-47`. Other numbers, such as error codes, tell failures apart. */
export const withoutIds = (text: string): string =>
  text.replace(/(?<=\p{L}[-_]|#)\d+\b|\b[\da-f]{8}[\da-f-]*\b/gu, '…');

/** Failed attempts by symptom, highest count first. Outages are grouped apart, since they count against no target. */
export function groupFailures(targets: TargetHistory[], ...ofThisRun: string[]): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  for (const { id, attempts } of targets) {
    for (const { outcome, run, symptom = 'no symptom given' } of attempts) {
      if (outcome !== 'failed' && outcome !== 'infra') continue;
      const key = `${outcome} ${withoutIds(symptom)}`;
      const group = groups.get(key) ?? { symptom, outcome, count: 0, in_earlier_runs: 0, targets: [] };
      groups.set(key, group);
      if (symptom !== group.symptom) group.symptom = withoutIds(symptom);
      group.count++;
      if (!ofThisRun.includes(run)) group.in_earlier_runs++;
      if (group.targets.at(-1) !== id) group.targets.push(id);
    }
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}
