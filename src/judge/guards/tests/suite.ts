import type { Node } from 'web-tree-sitter';
import { groupBy } from '../../../sys/group-by.ts';
import { isTestFile } from '../file-kinds.ts';
import { functionAround, functionsIn } from '../source/definitions.ts';
import { contains, fingerprint, type Source, type Span, types } from '../source/source.ts';
import { type Assertion, assertionsIn, CALLS, calleeOf } from './assertions.ts';
import { casesIn, type Declaration, declarationsIn } from './declarations.ts';
import { type Skip, skipsIn } from './skips.ts';

export interface Test extends Declaration {
  source: Source;
  /** The fingerprint of its body. */
  words: string;
  /** Its own, and those of a helper for each call to it. */
  assertions: Assertion[];
  skips: Skip[];
  /** Where it returns with assertions still to come. */
  earlyReturns: Node[];
  cases: Node[];
}

/** The tests of one version of a file. */
export interface Suite {
  source: Source;
  tests: Test[];
  skips: Skip[];
  assertions: Assertion[];
  cases: Node[];
  /** The assertions that are in no test, by the name of the function that they are in, if any. */
  helpers: Map<string, Assertion[]>;
}

const BARE_RETURN = /^(?:return(?: None| 0| done\(\)| Ok\(\(\)\))?|exit 0)\s*;?$/;

function earlyReturns(source: Source, { node }: Declaration, assertions: Assertion[]): Node[] {
  const isInCallback = (exit: Node): boolean => {
    const outer = functionAround(functionAround(exit) ?? exit);
    return outer !== undefined && contains(node, outer);
  };
  // Go's way to stop a test that has just failed.
  const followsFailure = ({ previousNamedSibling: previous }: Node): boolean =>
    source.textOf(previous).startsWith('t.');
  return source
    .all(types('return_statement return_expression command'), node)
    .filter((exit) => exit.startIndex < (assertions.at(-1)?.startIndex ?? 0) && BARE_RETURN.test(source.textOf(exit)))
    .filter((exit) => !isInCallback(exit) && !(source.language === 'go' && followsFailure(exit)));
}

function read(source: Source): Suite {
  // Rust keeps tests beside the code, whose own assertions are no test's.
  const start = isTestFile(source.path, source.text) ? 0 : source.code.search(/#\[(?:cfg\((?:all\()?|\w+::)?test\b|$/);
  const assertions = assertionsIn(source).filter(({ startIndex }) => startIndex >= start);
  const [skips, cases] = [skipsIn(source), casesIn(source).filter(({ startIndex }) => startIndex >= start)];
  const tests = declarationsIn(source).map((test): Test => {
    const within = <Item extends Span>(items: Item[]): Item[] => items.filter((item) => contains(test, item));
    const own = within(assertions);
    const words = fingerprint(source.textOf(test.body));
    return {
      ...test,
      source,
      words,
      assertions: own,
      skips: within(skips),
      cases: within(cases),
      earlyReturns: earlyReturns(source, test, own),
    };
  });
  const inTests = new Set(tests.flatMap((test) => test.assertions));
  const functions = functionsIn(source);
  const helpers = groupBy(
    assertions.filter((each) => !inTests.has(each)),
    (each) => functions.find(({ node }) => contains(node, each))?.name ?? '',
  );
  return { source, tests, skips, assertions, cases, helpers };
}

/** Reads one side of a change together, since a test may call a helper in another file. */
export function readSuites(sources: Source[]): Suite[] {
  const suites = sources.map(read);
  const shared = new Map(suites.flatMap(({ helpers }) => [...helpers]));
  for (const { source, helpers, tests } of shared.size > 0 ? suites : [])
    for (const test of tests)
      for (const call of source.all(CALLS, test.node)) {
        const name = /[\w$:-]+$/.exec(calleeOf(source, call).slice(-100))?.[0];
        const inHelper = name && (helpers.get(name) ?? shared.get(name));
        if (inHelper)
          test.assertions = [
            ...test.assertions.filter(({ startIndex }) => startIndex !== call.startIndex),
            ...inHelper,
          ];
      }
  return suites;
}
