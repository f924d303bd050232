import type { Finding, Target } from '../state/target.ts';
import { relocateText } from '../sys/files/relocate.ts';
import { groupBy } from '../sys/group-by.ts';
import { toJson } from '../sys/text/json.ts';
import { type Diff, linesAfter } from './diff.ts';

/** A finding, and the id of its target. */
export interface Listed {
  id: string;
  finding: Finding;
}

export const listedIn = (targets: Map<string, Target>): Listed[] =>
  [...targets.values()].flatMap(({ id, findings = [] }) => findings.map((finding) => ({ id, finding })));

/** A test is known by its name. Its message, like that of a file that does not load, may differ from run to run. */
const isKnownByName = ({ test, fatal }: Finding): boolean => test !== undefined || fatal;

function keyOf(finding: Finding, place: string | undefined): string {
  return toJson([
    place,
    finding.rule,
    finding.test,
    isKnownByName(finding) ? '' : finding.message.replace(/\d+/g, '0'),
  ]);
}

/** Pairs findings that are alike by their lines. Those that can be on one line only choose first. */
function pairByLine(before: Listed[], after: Listed[], diff: Diff | undefined, pairs: Map<Listed, Listed>): void {
  const lineOf = ({ finding }: Listed): number => (diff && !isKnownByName(finding) && finding.line) || 0;
  const waiting = groupBy(after, lineOf);
  const ranges = before.map((old) => ({
    old,
    range: linesAfter(lineOf(old), diff?.files.get(old.finding.file ?? '') ?? []),
  }));
  for (const { old, range } of ranges.sort((a, b) => a.range[1] - a.range[0] - (b.range[1] - b.range[0])))
    for (let line = range[0]; line <= range[1]; line++) {
      const same = waiting.get(line)?.shift();
      if (!same) continue;
      pairs.set(same, old);
      break;
    }
}

/**
 * For each finding in `after` that was there before: what it was. Its rule and its message, with numbers masked, are the
 * same, and its file and line follow the diff. With no diff, it may be anywhere in the same target.
 */
export function sameFindings(before: Listed[], after: Listed[], diff?: Diff): Map<Listed, Listed> {
  const renamed = new Map(diff?.renames);
  const keyBefore = ({ id, finding }: Listed): string => {
    const { file: from = '', message } = finding;
    const to = renamed.get(from);
    if (to === undefined) return keyOf(finding, diff ? finding.file : id);
    return keyOf({ ...finding, message: relocateText(message, { from, to }) }, to);
  };
  const old = groupBy(before, keyBefore);
  const pairs = new Map<Listed, Listed>();
  for (const [key, alike] of groupBy(after, ({ id, finding }) => keyOf(finding, diff ? finding.file : id)))
    pairByLine(old.get(key) ?? [], alike, diff, pairs);
  return pairs;
}
