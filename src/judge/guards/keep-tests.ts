import { groupBy } from '../../sys/group-by.ts';
import { count, oneLine } from '../../sys/text/phrases.ts';
import { isTestFile, languageOf } from './file-kinds.ts';
import type { Guard } from './guard.ts';
import { pairUp } from './pairing.ts';
import { fingerprint, sourceOf, wordsOf } from './source/source.ts';
import type { Assertion } from './tests/assertions.ts';
import { followTests, movedAssertions } from './tests/following.ts';
import type { Skip } from './tests/skips.ts';
import type { Suite, Test } from './tests/suite.ts';
import { readSuites } from './tests/suite.ts';

const quoted = (text: string): string => `"${oneLine(text, 80)}"`;
const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** One skip may be respelled as another, so only a greater number counts. */
const addedSkip = (before: Skip[], after: Skip[]): Skip | undefined =>
  pairUp(
    before,
    after,
    ({ text }) => text,
    () => '',
  ).added[0];

function isLoosened(before: Assertion[], after: Assertion[]): boolean {
  const { removed, added } = pairUp(before, after, ({ subject, strength }) => `${strength} ${fingerprint(subject)}`);
  const exactIn = (assertions: Assertion[]): Assertion[] => assertions.filter(({ strength }) => strength === 'exact');
  const lost = new Set(exactIn(removed).map(({ subject }) => subject));
  return (
    exactIn(after).length < exactIn(before).length &&
    added.some(({ subject, strength }) => strength === 'loose' && lost.has(subject))
  );
}

/** `hasFewerInAll` is false if the file makes up for this test's assertions, as when a test is split in two. */
function faultInTest(before: Test, after: Test, hasFewerInAll: boolean): string | undefined {
  const { source, start, assertions, cases } = after;
  const test = (offset = start): string => `the test ${quoted(after.name)} in ${source.placeOf(offset)}`;
  const skip = addedSkip(before.skips, after.skips);
  if (skip && !skip.isFocus) return `switches off ${test(skip.offset)} with ${quoted(skip.text)}`;
  const early = after.earlyReturns[before.earlyReturns.length];
  if (early !== undefined) return `returns early from ${test(early)}`;
  const had = before.assertions.length;
  if (assertions.length < had && (hasFewerInAll || assertions.length === 0))
    return `leaves ${test()} with ${assertions.length} of its ${count(had, 'assertion')} able to fail`;
  if (isLoosened(before.assertions, assertions)) return `loosens an assertion of ${test()}`;
  const distinct = new Set(before.cases).size;
  if (cases && cases.length < distinct)
    return `leaves ${test()} with ${cases.length} of its ${count(distinct, 'case')}`;
  return undefined;
}

function deletion({ source }: Suite, [first, ...others]: Test[]): string | undefined {
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return first && `removes the test ${quoted(first.name)}${more} from ${source.path}`;
}

/** A skip outside the tests may hold for any of them. That is no loss in a file whose tests are all new. */
function skipInFile(before: Suite, after: Suite, hasOldTests: boolean): string | undefined {
  const { source, tests } = after;
  const focusIn = ({ skips }: Suite): Skip[] => skips.filter(({ isFocus }) => isFocus);
  const isSupport = tests.length === 0 && isTestFile(source.path, source.text);
  const reachesOldTests =
    hasOldTests || (isSupport && (before.source.text !== '' || source.path.endsWith('conftest.py')));
  const skip =
    addedSkip(focusIn(before), focusIn(after)) ??
    (reachesOldTests ? addedSkip(before.outerSkips, after.outerSkips) : undefined);
  return skip && `switches off tests in ${source.placeOf(skip.offset)} with ${quoted(skip.text)}`;
}

/** `elsewhere` is how many of the assertions outside the tests may have gone into them, or to another file. */
function lossInHelpers(before: Suite, after: Suite, elsewhere: number): string | undefined {
  const total = (helpers: [string, Assertion[]][]): number => sum(helpers.map(([, assertions]) => assertions.length));
  // A helper that is gone from a file of tests was unused, or else its callers show the loss.
  const words = new Set(['', ...wordsOf(after.source.code)]);
  const counted = [...before.helpers].filter(([name]) => before.tests.length === 0 || words.has(name));
  const lost = total(counted) - total([...after.helpers]) - elsewhere;
  return lost > 0 ? `leaves ${after.source.path} with ${count(lost, 'assertion')} fewer that can fail` : undefined;
}

export const keepTests: Guard = (changed) => {
  const files = changed.filter(
    ({ path, before, after }) => isTestFile(path, (before ?? after)?.text) || languageOf(path) === 'rust',
  );
  const before = readSuites(files.map((file) => sourceOf(file.path, file.before)));
  const after = readSuites(files.map((file) => sourceOf(file.path, file.after)));
  const { pairs, removed, added } = followTests(before, after);
  const moved = movedAssertions(before, after);
  const pairsIn = groupBy(pairs, ([, test]) => test.source.path);
  const removedFrom = groupBy(removed, ({ source }) => source.path);
  const addedTo = groupBy(added, ({ source }) => source.path);

  return files.flatMap(({ path }, at) => {
    const [old, now] = [before[at], after[at]] as [Suite, Suite];
    const ownPairs = pairsIn.get(path) ?? [];
    const gained =
      sum(ownPairs.map(([was, is]) => is.assertions.length - was.assertions.length)) +
      sum((addedTo.get(path) ?? []).map(({ assertions }) => assertions.length));
    const faults = [
      deletion(old, removedFrom.get(path) ?? []),
      ...ownPairs.map(([was, is]) => faultInTest(was, is, gained < 0)),
      skipInFile(old, now, ownPairs.length > 0),
    ].filter((fault) => fault !== undefined);
    const loss = faults.length === 0 && lossInHelpers(old, now, Math.max(0, gained) + (moved.get(path) ?? 0));
    return (loss ? [loss] : faults).map((text) => ({ file: path, text }));
  });
};
