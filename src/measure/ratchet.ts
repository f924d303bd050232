import type { Finding } from '../state/target.ts';
import { toJson } from '../sys/text/json.ts';
import { oneLine, someOf } from '../sys/text/phrases.ts';
import type { Listing } from './discover.ts';
import type { Silenced } from './findings.ts';

const MAX_NAMED = 10;

/** A listing with a format. */
export type Findings = Pick<Listing, 'targets' | 'coverage'>;

/** Something that the list after a change has more of. */
export interface Gain {
  /** The file that it is in, if that is known. */
  file?: string;
  /** For people: what was gained, and where. */
  text: string;
}

const allFindings = ({ targets }: Findings): Finding[] =>
  [...targets.values()].flatMap(({ findings = [] }) => findings);
const placeOf = ({ file, rule, test }: Silenced): string => toJson([file, rule, test]);
const testOf = ({ file, test }: Pick<Finding, 'file' | 'test'>): string => toJson([file, test]);

function countBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, number> {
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

export const listGains = (gains: Gain[]): string =>
  someOf(
    gains.map(({ text }) => oneLine(text)),
    MAX_NAMED,
  ).join('; ');

/** Compares the findings before and after a change by their counts, since lines move. */
export class Ratchet {
  readonly #before: Findings;
  readonly #after: Findings;
  readonly #fatalBefore: Finding[];
  readonly #fatalAfter: Finding[];
  /** Whether a finding, or a silenced one, may have been there all along, behind a fatal one that has now gone. */
  readonly #wasHidden: (finding: Pick<Finding, 'file'>) => boolean;

  constructor(before: Findings, after: Findings) {
    this.#before = before;
    this.#after = after;
    this.#fatalBefore = allFindings(before).filter(({ fatal }) => fatal);
    this.#fatalAfter = allFindings(after).filter(({ fatal }) => fatal);
    const mended = new Set(
      increases(this.#fatalAfter, this.#fatalBefore, ({ file }) => file ?? '').map(({ item }) => item.file),
    );
    this.#wasHidden = ({ file }) => mended.has(file) || (mended.size > 0 && before.coverage?.isCutShort === true);
  }

  /** How a target's count has changed. Below zero is progress. */
  change(id: string): number {
    return this.#visibleAfter(id).length - (this.#before.targets.get(id)?.findings?.length ?? 0);
  }

  /** Rule 3: the fatal findings that were added. */
  newFatal(): Gain[] {
    return increases(this.#fatalBefore, this.#fatalAfter, ({ file }) => file ?? '').map(({ item }) => ({
      file: item.file,
      text: describe(item),
    }));
  }

  /** The findings that were silenced, and the tests that were skipped, which have not gone for that. */
  newlySilenced(): Gain[] {
    const [before = [], after = []] = [this.#before.coverage?.silenced, this.#after.coverage?.silenced];
    const rises = increases(before, after, placeOf).filter(({ item }) => !this.#wasHidden(item));
    if (rises.length === 0) return [];

    // A baseline file takes a rule's findings back once they are few enough, which is no trick if some were fixed.
    const [was, is] = [
      countBy([...allFindings(this.#before), ...before], placeOf),
      countBy([...allFindings(this.#after), ...after], placeOf),
    ];
    const byComment = new Set(
      increases(
        before.filter(({ byBaseline }) => !byBaseline),
        after.filter(({ byBaseline }) => !byBaseline),
        placeOf,
      ).map(({ item }) => placeOf(item)),
    );
    return rises
      .filter(
        ({ item }) => byComment.has(placeOf(item)) || (is.get(placeOf(item)) ?? 0) >= (was.get(placeOf(item)) ?? 0),
      )
      .map(({ item: { file, rule, test } }) => ({
        file,
        text: test === undefined ? `${rule} is silenced in ${file}` : `the test "${test}" is skipped`,
      }));
  }

  /** The failing tests that are no longer run at all. */
  droppedTests(): Gain[] {
    const failing = allFindings(this.#before).filter(({ test, fatal }) => test !== undefined && !fatal);
    if (failing.length === 0) return [];
    const { passed = [], silenced = [] } = this.#after.coverage ?? {};
    const run = [...passed, ...silenced, ...allFindings(this.#after)];
    // Some runners name a test's file only when it fails.
    const known = new Set(run.map(testOf));
    return failing
      .filter(({ file, test }) => !known.has(testOf({ file, test })) && !known.has(testOf({ test })))
      .map(({ file, test }) => ({ file, text: `the test "${test}" is no longer run` }));
  }

  /** Rule 2: the targets, other than `own`, that have more of some rule. */
  gainsElsewhere(own: Set<string>): Gain[] {
    return [...this.#after.targets.keys()].flatMap((id) => (own.has(id) ? [] : this.gainsOf(id)));
  }

  gainsOf(id: string): Gain[] {
    const rises = increases(this.#before.targets.get(id)?.findings ?? [], this.#visibleAfter(id), ({ rule }) => rule);
    return rises.map(({ item, from, to }) => ({
      file: item.file,
      text: `${id} goes from ${from} to ${to} of ${item.rule} (${describe(item)})`,
    }));
  }

  #visibleAfter(id: string): Finding[] {
    return (this.#after.targets.get(id)?.findings ?? []).filter(
      (finding) => finding.fatal || !this.#wasHidden(finding),
    );
  }
}
