import { groupBy } from '../../sys/group-by.ts';

export interface Pairing<Item> {
  pairs: [before: Item, after: Item][];
  removed: Item[];
  added: Item[];
}

/** Pairs each item with one of the same key on the other side. Each of `keys` is tried in turn on what is left, in order. */
export function pairUp<Item>(before: Item[], after: Item[], ...keys: ((item: Item) => string)[]): Pairing<Item> {
  const pairing: Pairing<Item> = { pairs: [], removed: before, added: after };
  for (const keyOf of keys) {
    const { removed } = pairing;
    const waiting = groupBy([...removed.keys()].reverse(), (at) => keyOf(removed[at] as Item));
    const paired = new Set<number>();
    pairing.added = pairing.added.filter((item) => {
      const at = waiting.get(keyOf(item))?.pop();
      if (at === undefined) return true;
      paired.add(at);
      pairing.pairs.push([removed[at] as Item, item]);
      return false;
    });
    pairing.removed = removed.filter((_, at) => !paired.has(at));
  }
  return pairing;
}

/** The words or lines of `all` that `others` lacks, with repeats counted. */
export const without = (all: string[], others: string[]): string[] => pairUp(all, others, (text) => text).removed;

/** From 0 to 1: how much two lists of words have in common. */
export const likeness = (one: string[], other: string[]): number =>
  (2 * (one.length - without(one, other).length)) / (one.length + other.length || 1);

/** Pairs what is left of `pairing`: each removed item with the added one that has the best `score`, if that is 1 or more. */
export function pairAlike<Item>(pairing: Pairing<Item>, score: (was: Item, is: Item) => number): Pairing<Item> {
  const result: Pairing<Item> = { pairs: [...pairing.pairs], removed: [], added: [...pairing.added] };
  for (const was of pairing.removed) {
    const scores = result.added.map((is) => score(was, is));
    const best = Math.max(...scores);
    if (best >= 1) result.pairs.push([was, ...(result.added.splice(scores.indexOf(best), 1) as [Item])]);
    else result.removed.push(was);
  }
  return result;
}
