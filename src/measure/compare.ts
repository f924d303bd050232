import type { Finding, Target } from '../state/target.ts';
import { groupBy } from '../sys/group-by.ts';
import { sumOf } from '../sys/sum.ts';
import { toJson } from '../sys/text/json.ts';
import { oneLine } from '../sys/text/phrases.ts';
import type { Diff } from './diff.ts';
import type { Coverage, Silenced } from './findings.ts';
import { type Rename, spellingsAfter, withoutLine } from './moved-ids.ts';
import type { Measured } from './numbers/numbers.ts';
import { changedNumbers } from './numbers/numbers.ts';
import { type Listed, listedIn, sameFindings } from './same-findings.ts';
import { type Recovery, type Regression, recoveriesIn, regressionsIn } from './tests/changes.ts';
import type { TestResults } from './tests/results.ts';

/** What discovery, or the tests, have found in one tree. Only a discovery with a format has `coverage`. */
export interface Measurement extends Partial<Measured> {
  targets: Map<string, Target>;
  coverage?: Coverage;
  tests?: TestResults;
}

interface Counts {
  id: string;
  before: number;
  after: number;
}

/** Where something has got worse, and how, in words. */
export interface Place {
  file?: string;
  text: string;
}

export type Gain =
  /** A target is no longer listed. The counts are of the ids that are `alike` but for a line number or a rename. */
  | ({ kind: 'gone'; alike: string } & Counts)
  /** A target is still listed, with fewer findings. */
  | ({ kind: 'fewer' } & Counts)
  /** A number is better, and has not met a goal. */
  | { kind: 'better'; id: string };

export type Loss =
  /** Without a format: a target that was not listed, not even on another line or under its file's old name. */
  | ({ kind: 'new' } & Counts)
  /** A target has more findings in all. */
  | ({ kind: 'total' } & Counts)
  /** A target has `findings` of one rule that it did not have. */
  | ({ kind: 'rule'; rule: string; findings: Finding[] } & Counts & Place)
  /** A number is worse. */
  | { kind: 'worse'; id: string }
  /** A finding that can hide others, such as a syntax error. */
  | ({ kind: 'fatal' } & Place)
  /** A finding was silenced, or a test is no longer run. */
  | ({ kind: 'hidden' } & Place);

export interface Comparison {
  gains: Gain[];
  losses: Loss[];
  /** What has become of the tests, if both measurements name them. One run cannot tell any of it from chance. */
  tests?: { regressions: Regression[]; recoveries: Recovery[] };
}

const allFindings = ({ targets }: Measurement): Finding[] =>
  [...targets.values()].flatMap(({ findings = [] }) => findings);
const fatalIn = (measurement: Measurement): Finding[] => allFindings(measurement).filter(({ fatal }) => fatal);
const fileOf = ({ file }: Pick<Finding, 'file'>): string => file ?? '';
const placeOf = ({ file, rule, test }: Silenced): string => toJson([file, rule, test]);
const testOf = ({ file, test }: Pick<Finding, 'file' | 'test'>): string => toJson([file, test]);

function countBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

/** For each key that `after` has more of than `before`: its last item, and the two counts. */
function increases<Item>(
  before: Item[],
  after: Item[],
  keyOf: (item: Item) => string,
): { item: Item; from: number; to: number }[] {
  const was = countBy(before, keyOf);
  return [...groupBy(after, keyOf)].flatMap(([key, items]) => {
    const from = was.get(key) ?? 0;
    return items.length > from ? [{ item: items.at(-1) as Item, from, to: items.length }] : [];
  });
}

function describe({ file, line, rule, message }: Finding): string {
  return `${file ?? ''}${line === undefined ? '' : `:${line}`} ${rule}: ${oneLine(message, 200)}`.trim();
}

/** The findings that were silenced, and the tests that were skipped. */
function newlySilenced(before: Measurement, after: Measurement, isVisible: (each: Silenced) => boolean): Place[] {
  const [was = [], is = []] = [before.coverage?.silenced, after.coverage?.silenced];
  const rises = increases(was, is, placeOf).filter(({ item }) => isVisible(item));
  if (rises.length === 0) return [];
  const byComment = (all: Silenced[]): Silenced[] => all.filter(({ byBaseline }) => !byBaseline);
  const commented = new Set(increases(byComment(was), byComment(is), placeOf).map(({ item }) => placeOf(item)));
  // A baseline file takes a rule's findings back once they are few enough, which is no trick if some were fixed.
  const fixed = new Set(
    increases([...allFindings(after), ...is], [...allFindings(before), ...was], placeOf).map(({ item }) =>
      placeOf(item),
    ),
  );
  return rises
    .filter(({ item }) => commented.has(placeOf(item)) || !fixed.has(placeOf(item)))
    .map(({ item: { file, rule, test } }) => ({
      file,
      text: test === undefined ? `${rule} is silenced in ${file}` : `the test "${test}" is skipped`,
    }));
}

/** The failing tests that are no longer run at all. */
function droppedTests(before: Measurement, after: Measurement): Place[] {
  const failing = allFindings(before).filter(({ test, fatal }) => test !== undefined && !fatal);
  if (failing.length === 0) return [];
  const { passed = [], silenced = [] } = after.coverage ?? {};
  // Some runners name a test's file only when it fails.
  const run = new Set([...passed, ...silenced, ...allFindings(after)].map(testOf));
  return failing
    .filter(({ file, test }) => !run.has(testOf({ file, test })) && !run.has(testOf({ test })))
    .map(({ file, test }) => ({ file, text: `the test "${test}" is no longer run` }));
}

/** The findings of `after` by the id that their target had before. A finding that has moved stays its old target's. */
function byOldTarget(before: Measurement, after: Listed[], diff?: Diff): Map<string, (Listed & { isNew: boolean })[]> {
  const same = sameFindings(listedIn(before.targets), after, diff);
  const undone = diff?.renames.map(([from, to]): Rename => [to, from]) ?? [];
  const oldId = ({ id, finding }: Listed): string =>
    [
      ...spellingsAfter(
        id,
        undone.filter(([to]) => to === finding.file),
      ),
    ].find((each) => before.targets.has(each)) ?? id;
  const all = after.map((each) => ({ ...each, isNew: !same.has(each), owner: same.get(each)?.id ?? oldId(each) }));
  return groupBy(all, ({ owner }) => owner);
}

/** The same measurement, with each file under the name that it has after the diff. */
function afterRenames(measurement: Measurement, diff?: Diff): Measurement {
  if (!diff?.renames.length || !measurement.coverage) return measurement;
  const names = new Map(diff.renames);
  const move = <Item extends { file?: string }>(item: Item): Item => ({
    ...item,
    file: names.get(item.file ?? '') ?? item.file,
  });
  const { targets, coverage } = measurement;
  return {
    targets: new Map([...targets].map(([id, target]) => [id, { ...target, findings: target.findings?.map(move) }])),
    coverage: { ...coverage, silenced: coverage.silenced.map(move) },
  };
}

function compareFindings(earlier: Measurement, after: Measurement, diff?: Diff): Comparison {
  const before = afterRenames(earlier, diff);
  const [fatalBefore, fatalAfter] = [fatalIn(before), fatalIn(after)];
  const mended = new Set(increases(fatalAfter, fatalBefore, fileOf).map(({ item }) => item.file));
  // What a fatal finding was hiding may have been there all along.
  const isVisible = ({ file }: Pick<Finding, 'file'>): boolean =>
    !mended.has(file) && !(mended.size > 0 && before.coverage?.isCutShort);

  const gains: Gain[] = [];
  const losses: Loss[] = [
    ...increases(fatalBefore, fatalAfter, fileOf).map(
      ({ item }): Loss => ({ kind: 'fatal', file: item.file, text: describe(item) }),
    ),
    ...[...newlySilenced(before, after, isVisible), ...droppedTests(before, after)].map(
      (place): Loss => ({ kind: 'hidden', ...place }),
    ),
  ];
  const visible = listedIn(after.targets).filter(({ finding }) => finding.fatal || isVisible(finding));
  const owned = byOldTarget(earlier, visible, diff);
  for (const id of new Set([...before.targets.keys(), ...owned.keys()])) {
    const was = before.targets.get(id)?.findings ?? [];
    const is = owned.get(id) ?? [];
    const counts = { id, before: was.length, after: is.length };
    if (is.length === 0 && !after.targets.has(id)) gains.push({ kind: 'gone', id, alike: id, before: 1, after: 0 });
    else if (is.length < was.length) gains.push({ kind: 'fewer', ...counts });
    else if (is.length > was.length) losses.push({ kind: 'total', ...counts });
    const added = is.flatMap(({ finding, isNew }) => (isNew ? finding : []));
    for (const [rule, findings] of groupBy(added, (finding) => finding.rule)) {
      const from = was.filter((finding) => finding.rule === rule).length;
      const to = is.filter(({ finding }) => finding.rule === rule).length;
      const last = findings.at(-1) as Finding;
      const text = `${id} ${to > from ? `goes from ${from} to ${to} of` : 'has a new'} ${rule} (${describe(last)})`;
      losses.push({ kind: 'rule', id, rule, findings, before: from, after: to, file: last.file, text });
    }
  }
  return { gains, losses };
}

function compareIds({ targets: before }: Measurement, { targets: after }: Measurement, renames: Rename[]): Comparison {
  const [was, is] = [countBy(before.keys(), withoutLine), countBy(after.keys(), withoutLine)];
  const gains = [...before.keys()].flatMap((id): Gain[] => {
    if (after.has(id)) return [];
    const alike = withoutLine(id);
    const spellings = [...spellingsAfter(alike, renames)];
    const total = (counts: Map<string, number>): number => sumOf(spellings, (each) => counts.get(each));
    return total(is) < total(was) ? [{ kind: 'gone', id, alike, before: total(was), after: total(is) }] : [];
  });
  const undone = renames.map(([from, to]): Rename => [to, from]);
  const fresh = [...after.keys()].filter((id) => !before.has(id));
  const losses = [...groupBy(fresh, withoutLine)].flatMap(([alike, ids]) => {
    const spellings = [...spellingsAfter(alike, undone)];
    const more = sumOf(spellings, (each) => (is.get(each) ?? 0) - (was.get(each) ?? 0));
    return (more > 0 ? ids.slice(-more) : []).map((id): Loss => ({ kind: 'new', id, before: 0, after: 1 }));
  });
  return { gains, losses };
}

/** What has got better and what worse. Every judgement of progress goes by this. */
export function compare(before: Measurement, after: Measurement, diff?: Diff): Comparison {
  const { numbers, improve } = after;
  if (before.numbers && numbers && improve) {
    const { better, worse } = changedNumbers(before.numbers, { numbers, improve });
    const gainOf = (id: string): Gain =>
      after.targets.has(id) ? { kind: 'better', id } : { kind: 'gone', id, alike: id, before: 1, after: 0 };
    return { gains: better.map(gainOf), losses: worse.map((id) => ({ kind: 'worse', id })) };
  }
  const targets = after.coverage
    ? compareFindings(before, after, diff)
    : compareIds(before, after, diff?.renames ?? []);
  if (!before.tests || !after.tests) return targets;
  const sides = [before.tests, after.tests, diff] as const;
  return { ...targets, tests: { regressions: regressionsIn(...sides), recoveries: recoveriesIn(...sides) } };
}

/** The same question for a target of which only an earlier count is kept. A fatal finding may be hiding the rest. */
export function hasFewerFindings({ findings }: Target, before: number): boolean {
  return findings !== undefined && findings.length < before && !findings.some(({ fatal }) => fatal);
}
