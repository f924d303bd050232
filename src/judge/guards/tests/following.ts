import { groupBy } from '../../../sys/group-by.ts';
import { hasTestName } from '../file-kinds.ts';
import { likeness, type Pairing, pairAlike, pairUp } from '../pairing.ts';
import { fingerprint, type Source } from '../source/source.ts';
import type { Suite, Test } from './suite.ts';

/** Two tests are one if they share this much of their bodies' words, or of their names'. */
const ALIKE = { body: 0.6, name: 0.75 };

/** A runner that finds its files by name no longer finds what has moved to a file of another sort. */
const isLostByMove = (from: Source, to: Source): boolean =>
  from.language !== 'rust' && hasTestName(from.path) && !hasTestName(to.path);

function howAlike(was: Test, is: Test): number {
  const shared = (one: string, other: string): number => likeness(one.split(/[\W_]+/), other.split(/[\W_]+/));
  if (was.source.path !== is.source.path) return 0;
  return Math.max(shared(was.words, is.words) / ALIKE.body, shared(was.name, is.name) / ALIKE.name);
}

/** Follows each test through an edit, a new name, or a move to another file. */
export function followTests(before: Suite[], after: Suite[]): Pairing<Test> {
  const sure = pairUp(
    before.flatMap(({ tests }) => tests),
    after.flatMap(({ tests }) => tests),
    ({ source, name, words }) => `${source.path} ${name} ${words}`,
    ({ source, name }) => `${source.path} ${fingerprint(name)}`,
    ({ source, words }) => `${source.path} ${words}`,
    ({ name, words }) => `${name} ${words}`,
    ({ words }) => words,
    ({ name }) => fingerprint(name),
  );
  const { pairs, removed, added } = pairAlike(sure, howAlike);
  const lost = pairs.filter(([was, is]) => isLostByMove(was.source, is.source));
  return {
    pairs: pairs.filter((pair) => !lost.includes(pair)),
    removed: [...removed, ...lost.map(([was]) => was)].sort((a, b) => a.startIndex - b.startIndex),
    added,
  };
}

/** For each file, how many of the assertions outside its tests have moved to another file. */
export function movedAssertions(before: Suite[], after: Suite[]): Map<string, number> {
  const listed = (suites: Suite[]): { source: Source; key: string }[] =>
    suites.flatMap(({ source, helpers }) =>
      [...helpers].flatMap(([name, assertions]) =>
        assertions.map(({ subject }) => ({ source, key: `${name} ${subject}` })),
      ),
    );
  const { pairs } = pairUp(
    listed(before),
    listed(after),
    ({ source, key }) => `${source.path} ${key}`,
    ({ key }) => key,
  );
  const moved = pairs.filter(([was, is]) => was.source.path !== is.source.path && !isLostByMove(was.source, is.source));
  return new Map([...groupBy(moved, ([was]) => was.source.path)].map(([path, each]) => [path, each.length]));
}
