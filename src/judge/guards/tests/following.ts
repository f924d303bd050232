import { groupBy } from '../../../sys/group-by.ts';
import { hasTestName } from '../file-kinds.ts';
import type { Pairing } from '../pairing.ts';
import { pairUp } from '../pairing.ts';
import type { Source } from '../source/source.ts';
import { fingerprint } from '../source/source.ts';
import type { Suite, Test } from './suite.ts';

/** Two tests are one if they share this much of their bodies' words, or of their names'. */
const ALIKE = { body: 0.6, name: 0.75 };

/** A runner that finds its files by name no longer finds what has moved to a file of another sort. */
const isLostByMove = (from: Source, to: Source): boolean =>
  from.language !== 'rust' && hasTestName(from.path) && !hasTestName(to.path);

function sharedWords(one: string, other: string): number {
  const [words, otherWords] = [one.split(/[\W_]+/), other.split(/[\W_]+/)];
  return (2 * pairUp(words, otherWords, (word) => word).pairs.length) / (words.length + otherWords.length);
}

function mostAlike(test: Test, candidates: Test[]): Test | undefined {
  const scored = candidates.map((other) => ({
    other,
    score: Math.max(sharedWords(test.body, other.body) / ALIKE.body, sharedWords(test.name, other.name) / ALIKE.name),
  }));
  return scored.filter(({ score }) => score >= 1).sort((a, b) => b.score - a.score)[0]?.other;
}

/** Follows each test through an edit, a new name, or a move to another file. */
export function followTests(before: Suite[], after: Suite[]): Pairing<Test> {
  const { pairs, removed, added } = pairUp(
    before.flatMap(({ tests }) => tests),
    after.flatMap(({ tests }) => tests),
    ({ source, name, body }) => `${source.path} ${name} ${body}`,
    ({ source, name }) => `${source.path} ${fingerprint(name)}`,
    ({ source, body }) => `${source.path} ${body}`,
    ({ name, body }) => `${name} ${body}`,
    ({ body }) => body,
    ({ name }) => fingerprint(name),
  );
  const result: Pairing<Test> = { pairs: [], removed: [], added };
  for (const [was, is] of pairs) {
    if (isLostByMove(was.source, is.source)) result.removed.push(was);
    else result.pairs.push([was, is]);
  }
  for (const test of removed) {
    const renamed = mostAlike(
      test,
      result.added.filter(({ source }) => source.path === test.source.path),
    );
    if (renamed) result.pairs.push([test, renamed]);
    else result.removed.push(test);
    result.added = result.added.filter((other) => other !== renamed);
  }
  result.removed.sort((a, b) => a.start - b.start);
  return result;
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
