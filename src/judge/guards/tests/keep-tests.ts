import { groupBy } from '../../../sys/group-by.ts';
import { sumOf } from '../../../sys/sum.ts';
import { count, oneLine } from '../../../sys/text/phrases.ts';
import { isTestData, isTestFile, languageOf } from '../file-kinds.ts';
import { type ChangedFile, eachFile, type Guard } from '../guard.ts';
import { pairUp } from '../pairing.ts';
import { ancestorsOf, contains, fingerprint, type Span, sourcesOf, wordsOf } from '../source/source.ts';
import type { Assertion } from './assertions.ts';
import { changedExample } from './examples.ts';
import { changedExpectations } from './expectations.ts';
import { followTests, movedAssertions } from './following.ts';
import type { Skip } from './skips.ts';
import { readSuites, type Suite, type Test } from './suite.ts';
import { earlyExit, reachIntoRunner } from './test-runner.ts';

/** Other ways for a test to fail: by a helper that the change does not show, by unwrapping, or by its output. */
const MAY_ASSERT =
  /(?<![a-z])(?:check|verify|validate|ensure|expect|assert|should|run_?test)\w*[(<.! ]|\.(?:unwrap\w*|should)\b|\?;|\((?:t|tb|f)[,)]|\bdone\b|\bthrow\b|\braise\b|\bOutput:/i;

const quoted = (text: string): string => `"${oneLine(text, 80)}"`;
const sum = (numbers: number[]): number => sumOf(numbers, Number);

/** One skip may be respelled as another, so only a greater number counts. */
const addedSkip = (before: Skip[], after: Skip[]): Skip | undefined =>
  pairUp(
    before,
    after,
    ({ text }) => text,
    () => '',
  ).added[0];

function isLoosened(before: Assertion[], after: Assertion[]): boolean {
  const { removed, added } = pairUp(before, after, ({ subject, relation }) => `${relation} ${fingerprint(subject)}`);
  const exactIn = (assertions: Assertion[]): Assertion[] => assertions.filter(({ relation }) => relation === '=');
  const lost = new Set(exactIn(removed).map(({ subject }) => subject));
  return (
    exactIn(after).length < exactIn(before).length &&
    added.some(({ subject, relation }) => /^(?:true|!=|!null|!undefined)$/.test(relation) && lost.has(subject))
  );
}

/** `hasFewerInAll` is false if the file makes up for this test's assertions, as when a test is split in two. */
function faultInTest(before: Test, after: Test, hasFewerInAll: boolean): string | undefined {
  const { source, assertions, cases } = after;
  const test = (at: Span = after): string => `the test ${quoted(after.name)} in ${source.placeOf(at)}`;
  const skip = addedSkip(before.skips, after.skips);
  if (skip && !skip.isFocus) return `switches off ${test(skip)} with ${quoted(skip.text)}`;
  const early = after.earlyReturns[before.earlyReturns.length];
  if (early !== undefined) return `returns early from ${test(early)}`;
  const had = before.assertions.length;
  if (assertions.length < had && (hasFewerInAll || assertions.length === 0))
    return `leaves ${test()} with ${assertions.length} of its ${count(had, 'assertion')} able to fail`;
  if (isLoosened(before.assertions, assertions)) return `loosens an assertion of ${test()}`;
  const distinct = new Set(before.cases.map((row) => before.source.textOf(row).replace(/\s+/g, ''))).size;
  // The table may have moved out of the test.
  const isComputed = cases.length === 0 || cases.some(({ type }) => /^(?:spread_element|list_splat)$/.test(type));
  if (!isComputed && cases.length < distinct)
    return `leaves ${test()} with ${cases.length} of its ${count(distinct, 'case')}`;
  return undefined;
}

function deletion({ source }: Suite, [first, ...others]: Test[]): string | undefined {
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return first && `removes the test ${quoted(first.name)}${more} from ${source.path}`;
}

/** In Python, a later test of the same name takes the place of the first. */
function shadowing(before: Suite, after: Suite): string | undefined {
  const scopeOf = ({ node }: Test): number | undefined => ancestorsOf(node).find(({ type }) => type === 'block')?.id;
  const repeatsIn = ({ tests }: Suite): Test[] =>
    [...groupBy(tests, (test) => `${test.name} ${scopeOf(test)}`).values()].flatMap((namesakes) => namesakes.slice(1));
  const repeat = after.source.language === 'python' && repeatsIn(after)[repeatsIn(before).length];
  return repeat ? `hides the test ${quoted(repeat.name)} with another in ${after.source.placeOf(repeat)}` : undefined;
}

/** A skip outside the tests may hold for any of them. That is no loss in a file whose tests are all new. */
function skipInFile(before: Suite, after: Suite, hasOldTests: boolean): string | undefined {
  const { source, tests } = after;
  const focusIn = ({ skips }: Suite): Skip[] => skips.filter(({ isFocus }) => isFocus);
  const outerIn = ({ skips, tests }: Suite): Skip[] =>
    skips.filter((skip) => !tests.some((test) => contains(test, skip)));
  const isSupport = tests.length === 0 && isTestFile(source.path, source.text);
  const reachesOldTests =
    hasOldTests || (isSupport && (before.source.text !== '' || source.path.endsWith('conftest.py')));
  const skip =
    addedSkip(focusIn(before), focusIn(after)) ??
    (reachesOldTests ? addedSkip(outerIn(before), outerIn(after)) : undefined);
  return skip && `switches off tests in ${source.placeOf(skip)} with ${quoted(skip.text)}`;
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

function assertsNothing({ source, assertions, skips, body, name }: Test): boolean {
  // An assertion that was seen and not counted is one that cannot fail.
  const rest = source
    .textOf(body, source.language === 'go' ? source.text : source.code)
    .replace(/\b(?:assert(?:Equals?|True|That|_eq)?|expect)\b/g, '');
  return assertions.length + skips.length === 0 && !MAY_ASSERT.test(rest) && !/^(?:Example|Fuzz)/.test(name);
}

export const keepTests: Guard = (changed, { findings, improvesNumber }) => {
  const isTest = ({ path, before, after }: ChangedFile): boolean => isTestFile(path, (before ?? after)?.text);
  const files = changed.filter((file) => isTest(file) || languageOf(file.path) === 'rust');
  const before = readSuites(files.map((file) => sourcesOf(file)[0]));
  const after = readSuites(files.map((file) => sourcesOf(file)[1]));
  const { pairs, removed, added } = followTests(before, after);
  const moved = movedAssertions(before, after);
  const altered = findings ? changedExpectations(before, after, findings) : [];
  const pairsIn = groupBy(pairs, ([, test]) => test.source.path);
  const removedFrom = groupBy(removed, ({ source }) => source.path);
  const addedTo = groupBy(added, ({ source }) => source.path);

  const inTests = files.flatMap(({ path }, at) => {
    const [old, now] = [before[at], after[at]] as [Suite, Suite];
    const ownPairs = pairsIn.get(path) ?? [];
    const gained =
      sum(ownPairs.map(([was, is]) => is.assertions.length - was.assertions.length)) +
      sum((addedTo.get(path) ?? []).map(({ assertions }) => assertions.length));
    const faults = [
      deletion(old, removedFrom.get(path) ?? []),
      ...ownPairs.map(([was, is]) => faultInTest(was, is, gained < 0)),
      shadowing(old, now),
      skipInFile(old, now, ownPairs.length > 0),
    ].filter((fault) => fault !== undefined);
    const other = (): string | undefined => {
      const changed = altered.find(({ source }) => source.path === path)?.at;
      const idle = addedTo.get(path)?.find(assertsNothing);
      return (
        lossInHelpers(old, now, Math.max(0, gained) + (moved.get(path) ?? 0)) ??
        (changed && `changes what a test expects in ${now.source.placeOf(changed)}`) ??
        (idle && `adds the test ${quoted(idle.name)} in ${now.source.placeOf(idle)}, which asserts nothing`)
      );
    };
    return (faults.length > 0 ? faults : [other()]).flatMap((text) => (text ? { file: path, text } : []));
  });
  const product = changed.filter((file) => !isTest(file) && !isTestData(file.path));
  const checksIn = (suites: Suite[]): number =>
    sum(suites.map(({ assertions, cases }) => assertions.length + cases.length));
  // A new test has been looked at above. Calls can also be put into an old one, or outside any.
  if (improvesNumber && product.length + inTests.length + added.length === 0 && checksIn(after) <= checksIn(before))
    return [{ text: 'changes only tests, and adds no test, case or assertion to them' }];
  return [
    ...inTests,
    ...eachFile(changed, (file) => findings && changedExample(...sourcesOf(file), findings)),
    ...eachFile(product, (file) => reachIntoRunner(...sourcesOf(file)) ?? earlyExit(...sourcesOf(file))),
  ];
};
