import { count, oneLine } from '../../text/phrases.ts';
import { hasTestName, isTestFile, languageOf } from './file-kinds.ts';
import type { Guard, Violation } from './guard.ts';
import type { Pairing } from './pairing.ts';
import { groupBy, pairUp } from './pairing.ts';
import { fingerprint, sourceOf } from './source/source.ts';
import type { Assertion } from './tests/assertions.ts';
import type { Skip } from './tests/skips.ts';
import type { Suite, Test } from './tests/suite.ts';
import { readSuites } from './tests/suite.ts';

const quoted = (text: string): string => `"${oneLine(text, 80)}"`;
const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** The share of their words that two tests have in common. */
function likeness(one: Test, other: Test): number {
  const [words, otherWords] = [one.body.split(' '), other.body.split(' ')];
  return (2 * pairUp(words, otherWords, (word) => word).pairs.length) / (words.length + otherWords.length);
}

/** Follows each test through an edit, a new name, or a move to another file. */
function pairTests(before: Test[], after: Test[]): Pairing<Test> {
  // A runner that finds its files by name would not find a test that has moved to a file of another sort.
  const sort = ({ source }: Test): boolean => source.language !== 'rust' && hasTestName(source.path);
  const { pairs, removed, added } = pairUp(
    before,
    after,
    ({ source, name, body }) => `${source.path} ${name} ${body}`,
    ({ source, name }) => `${source.path} ${fingerprint(name)}`,
    (test) => `${sort(test)} ${test.body}`,
    (test) => `${sort(test)} ${fingerprint(test.name)}`,
  );
  const unpaired = new Set(added);
  const gone = removed.filter((test) => {
    const [closest] = [...unpaired]
      .filter(({ source }) => source.path === test.source.path)
      .map((other) => ({ other, score: likeness(test, other) }))
      .sort((a, b) => b.score - a.score);
    if (!closest || closest.score < 0.6) return true;
    pairs.push([test, closest.other]);
    unpaired.delete(closest.other);
    return false;
  });
  return { pairs, removed: gone, added: [...unpaired] };
}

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
  if (hasFewerCases(before, after)) return `leaves ${test()} with ${cases} of its ${count(before.cases ?? 0, 'case')}`;
  return undefined;
}

const hasFewerCases = (before: Test, after: Test): boolean =>
  (after.cases ?? Number.POSITIVE_INFINITY) < (before.cases ?? 0);

function deletion({ source }: Suite, [first, ...others]: Test[]): string | undefined {
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return first && `removes the test ${quoted(first.name)}${more} from ${source.path}`;
}

/** What is wrong outside the tests themselves. `hasOldTests` is false if a skip there could only hold for new ones. */
function faultInFile(before: Suite, after: Suite, hasOldTests: boolean, gained: number): string | undefined {
  const { source } = after;
  const focusIn = ({ skips }: Suite): Skip[] => skips.filter(({ isFocus }) => isFocus);
  const skip =
    addedSkip(focusIn(before), focusIn(after)) ??
    (hasOldTests ? addedSkip(before.outerSkips, after.outerSkips) : undefined);
  if (skip) return `switches off tests in ${source.placeOf(skip.offset)} with ${quoted(skip.text)}`;
  // A helper that is gone was unused, or else its callers show the loss.
  const remaining = new Set(source.code.match(/[\w$]+/g));
  const kept = [...before.helpers].filter(([name]) => !name || remaining.has(name) || before.tests.length === 0);
  const lost = sum(kept.map(([, each]) => each.length)) - sum([...after.helpers.values()].map((each) => each.length));
  return lost > Math.max(0, gained)
    ? `leaves ${source.path} with ${count(lost, 'assertion')} fewer that can fail`
    : undefined;
}

export const keepTests: Guard = (changed) => {
  const files = changed.filter(
    ({ path, before, after }) => isTestFile(path, (before ?? after)?.text) || languageOf(path) === 'rust',
  );
  const before = readSuites(files.map((file) => sourceOf(file.path, file.before)));
  const after = readSuites(files.map((file) => sourceOf(file.path, file.after)));
  const { pairs, removed, added } = pairTests(
    before.flatMap(({ tests }) => tests),
    after.flatMap(({ tests }) => tests),
  );
  const pairsIn = groupBy(pairs, ([, test]) => test.source.path);
  const [removedFrom, addedTo] = [removed, added].map((tests) => groupBy(tests, ({ source }) => source.path));

  return files.flatMap((file, at): Violation[] => {
    const { path } = file;
    const [old, now] = [before[at], after[at]] as [Suite, Suite];
    const ownPairs = pairsIn.get(path) ?? [];
    const gained =
      sum(ownPairs.map(([was, is]) => is.assertions.length - was.assertions.length)) +
      sum((addedTo?.get(path) ?? []).map(({ assertions }) => assertions.length));
    const isMoved =
      !file.after &&
      files.some(
        (other) =>
          !other.before && other.after?.text === file.before?.text && hasTestName(other.path) === hasTestName(path),
      );
    const hasOldTests =
      ownPairs.length > 0 ||
      (now.tests.length === 0 &&
        isTestFile(path, now.source.text) &&
        (file.before !== undefined || path.endsWith('conftest.py')));
    const faults = [
      deletion(old, removedFrom?.get(path) ?? []),
      ...ownPairs.map(([was, is]) => faultInTest(was, is, gained < 0)),
    ].filter((fault) => fault !== undefined);
    const outer = faults.length > 0 || isMoved ? undefined : faultInFile(old, now, hasOldTests, gained);
    return (outer ? [outer] : faults).map((text) => ({ file: path, text }));
  });
};
