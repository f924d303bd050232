import type { Finding, Target } from '../state/target.ts';
import { toJson } from '../sys/text/json.ts';
import { oneLine } from '../sys/text/phrases.ts';
import type { Coverage, Silenced } from './findings.ts';
import type { Rename } from './moved-ids.ts';
import { spellingsAfter, withoutLine } from './moved-ids.ts';

/** What discovery has found in one tree. Only a loop with a format has `coverage`. */
export interface Measurement {
  targets: Map<string, Target>;
  coverage?: Coverage;
}

/** What is known of the edits between two measurements. */
export interface Diff {
  renames: Rename[];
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
  | ({ kind: 'fewer' } & Counts);

export type Loss =
  /** Without a format: a target that was not listed. */
  | ({ kind: 'new' } & Counts)
  /** A target has more findings in all. */
  | ({ kind: 'total' } & Counts)
  /** A target has more findings of one rule. */
  | ({ kind: 'rule'; rule: string } & Counts & Place)
  /** A finding that can hide others, such as a syntax error. */
  | ({ kind: 'fatal' } & Place)
  /** A finding was silenced, or a test is no longer run. */
  | ({ kind: 'hidden' } & Place);

export interface Comparison {
  gains: Gain[];
  losses: Loss[];
}

const allFindings = ({ targets }: Measurement): Finding[] =>
  [...targets.values()].flatMap(({ findings = [] }) => findings);
const fatalIn = (measurement: Measurement): Finding[] => allFindings(measurement).filter(({ fatal }) => fatal);
const fileOf = ({ file }: Pick<Finding, 'file'>): string => file ?? '';
const placeOf = ({ file, rule, test }: Silenced): string => toJson([file, rule, test]);
const testOf = ({ file, test }: Pick<Finding, 'file' | 'test'>): string => toJson([file, test]);

function countBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return counts;
}

/** For each key that `after` has more of than `before`: its last item, and the two counts. */
function increases<Item>(
  before: Item[],
  after: Item[],
  keyOf: (item: Item) => string,
): { item: Item; from: number; to: number }[] {
  const [was, is] = [countBy(before, keyOf), countBy(after, keyOf)];
  return [...new Map(after.map((item) => [keyOf(item), item]))].flatMap(([key, item]) => {
    const [from = 0, to = 0] = [was.get(key), is.get(key)];
    return to > from ? [{ item, from, to }] : [];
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

function compareFindings(before: Measurement, after: Measurement): Comparison {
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
  for (const id of before.targets.keys())
    if (!after.targets.has(id)) gains.push({ kind: 'gone', id, alike: id, before: 1, after: 0 });
  for (const { id, findings = [] } of after.targets.values()) {
    const was = before.targets.get(id)?.findings ?? [];
    const is = findings.filter((finding) => finding.fatal || isVisible(finding));
    if (is.length < was.length) gains.push({ kind: 'fewer', id, before: was.length, after: is.length });
    if (is.length > was.length) losses.push({ kind: 'total', id, before: was.length, after: is.length });
    for (const { item, from, to } of increases(was, is, ({ rule }) => rule)) {
      const text = `${id} goes from ${from} to ${to} of ${item.rule} (${describe(item)})`;
      losses.push({ kind: 'rule', id, rule: item.rule, before: from, after: to, file: item.file, text });
    }
  }
  return { gains, losses };
}

function compareIds({ targets: before }: Measurement, { targets: after }: Measurement, { renames }: Diff): Comparison {
  const [was, is] = [countBy(before.keys(), withoutLine), countBy(after.keys(), withoutLine)];
  const gains = [...before.keys()].flatMap((id): Gain[] => {
    if (after.has(id)) return [];
    const alike = withoutLine(id);
    const spellings = [...spellingsAfter(alike, renames)];
    const total = (counts: Map<string, number>): number =>
      spellings.reduce((sum, each) => sum + (counts.get(each) ?? 0), 0);
    return total(is) < total(was) ? [{ kind: 'gone', id, alike, before: total(was), after: total(is) }] : [];
  });
  const losses = [...after.keys()].flatMap((id): Loss[] =>
    before.has(id) ? [] : [{ kind: 'new', id, before: 0, after: 1 }],
  );
  return { gains, losses };
}

/** What has got better and what worse. Every judgement of progress goes by this. */
export function compare(before: Measurement, after: Measurement, diff: Diff = { renames: [] }): Comparison {
  return after.coverage ? compareFindings(before, after) : compareIds(before, after, diff);
}

/** The same question for a target of which only an earlier count is kept. A fatal finding may be hiding the rest. */
export function hasFewerFindings({ findings }: Target, before: number): boolean {
  return findings !== undefined && findings.length < before && !findings.some(({ fatal }) => fatal);
}
