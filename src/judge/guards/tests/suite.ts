import { isTestFile } from '../file-kinds.ts';
import { functionsOf } from '../source/functions.ts';
import type { Span } from '../source/scan.ts';
import type { Source } from '../source/source.ts';
import { fingerprint, isWithin } from '../source/source.ts';
import type { Assertion } from './assertions.ts';
import { assertionsIn } from './assertions.ts';
import type { Declaration } from './declarations.ts';
import { casesOf, declarationsIn } from './declarations.ts';
import type { Skip } from './skips.ts';
import { skipsIn } from './skips.ts';

export interface Test {
  source: Source;
  name: string;
  start: number;
  /** The fingerprint of its body. */
  body: string;
  /** Its own, and those of a helper for each call to it. */
  assertions: Assertion[];
  skips: Skip[];
  /** Where it returns with assertions still to come. */
  earlyReturns: number[];
  cases: string[] | undefined;
}

/** The tests of one version of a file. */
export interface Suite {
  source: Source;
  tests: Test[];
  skips: Skip[];
  /** The skips that are in no test, and so may hold for many. */
  outerSkips: Skip[];
  /** The assertions that are in no test, by the name of the function that they are in, if any. */
  helpers: Map<string, Assertion[]>;
}

/** Those of `items`, which are in order, that lie in the span. A file may have thousands of tests, so it bisects. */
function within<Item extends { offset: number }>(items: Item[], { start, end }: Span): Item[] {
  const firstFrom = (offset: number): number => {
    let [low, high] = [0, items.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((items[middle] as Item).offset < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return items.slice(firstFrom(start), firstFrom(end));
}

const BARE_RETURN = /\b(?:return(?: None| 0| done\(\)| Ok\(\(\)\))?|exit 0)[ \t]*(?:[;}]|$)/gm;

function earlyReturns(source: Source, test: Declaration, assertions: Assertion[]): number[] {
  const isInCallback = (at: number): boolean =>
    functionsOf(source).filter(({ start, body }) => start >= test.start && isWithin(at, body)).length > 1;
  // Go's way to stop a test that has just failed.
  const followsFailure = (at: number): boolean =>
    source.language === 'go' &&
    assertions.some(
      ({ offset }) => offset < at && source.next('', offset) > at && source.code.startsWith('t.', offset),
    );
  return [...source.code.slice(test.body.start, assertions.at(-1)?.offset ?? 0).matchAll(BARE_RETURN)]
    .map(({ index }) => test.body.start + index)
    .filter((at) => !isInCallback(at) && !followsFailure(at));
}

function helpersIn(source: Source, assertions: Assertion[]): Map<string, Assertion[]> {
  const helpers = new Map<string, Assertion[]>();
  const named = assertions.length > 0 ? functionsOf(source).filter(({ name }) => name) : [];
  for (const assertion of assertions) {
    const name = named.find(({ body }) => isWithin(assertion.offset, body))?.name ?? '';
    helpers.set(name, [...(helpers.get(name) ?? []), assertion]);
  }
  return helpers;
}

function read(source: Source): { suite: Suite; declarations: Declaration[] } {
  const declarations = declarationsIn(source);
  const assertions = assertionsIn(source);
  const skips = skipsIn(source);
  const tests = declarations.map((test): Test => {
    const own = within(assertions, test);
    return {
      source,
      name: test.name,
      start: test.start,
      body: fingerprint(source.uncommented.slice(test.body.start, test.body.end)),
      assertions: own,
      skips: within(skips, test),
      earlyReturns: earlyReturns(source, test, own),
      cases: casesOf(source, test),
    };
  });
  const inTests = new Set(tests.flatMap((test) => [...test.assertions, ...test.skips]));
  const isOutside = (item: Assertion | Skip): boolean => !inTests.has(item);
  // Rust keeps tests beside the code, whose own assertions are no test's.
  const testsStart = isTestFile(source.path, source.text) ? 0 : source.code.search(/#\[cfg\((?:all\()?test\b|$/);
  const helpers = helpersIn(
    source,
    assertions.filter((each) => isOutside(each) && each.offset >= testsStart),
  );
  return { declarations, suite: { source, tests, skips, outerSkips: skips.filter(isOutside), helpers } };
}

/** Reads one side of a change together, since a test may call a helper in another file. */
export function readSuites(sources: Source[]): Suite[] {
  const files = sources.map(read);
  const shared = new Map(files.flatMap(({ suite }) => [...suite.helpers]));
  return files.map(({ suite, declarations }) => {
    const { source, helpers, tests } = suite;
    for (const [at, { body }] of declarations.entries()) {
      const call = source.language === 'shell' ? /^[ \t]*([\w:-]+)/gm : /(?<![\w$])([\w$]+)\(/g;
      const test = tests[at] as Test;
      for (const { 1: name = '', index } of source.code.slice(body.start, body.end).matchAll(call)) {
        const inHelper = helpers.get(name) ?? shared.get(name);
        if (inHelper)
          test.assertions = [...test.assertions.filter(({ offset }) => offset !== body.start + index), ...inHelper];
      }
    }
    return suite;
  });
}
