import { groupBy } from '../../sys/group-by.ts';

export interface Pairing<Item> {
  pairs: [before: Item, after: Item][];
  removed: Item[];
  added: Item[];
}

/** Pairs each item with one of the same key on the other side. Each of `keys` is tried in turn on what is left. */
export function pairUp<Item>(before: Item[], after: Item[], ...keys: ((item: Item) => string)[]): Pairing<Item> {
  const pairing: Pairing<Item> = { pairs: [], removed: before, added: after };
  for (const keyOf of keys) {
    const waiting = groupBy(pairing.removed.toReversed(), keyOf);
    pairing.added = pairing.added.filter((item) => {
      const partner = waiting.get(keyOf(item))?.pop();
      if (partner !== undefined) pairing.pairs.push([partner, item]);
      return partner === undefined;
    });
    pairing.removed = [...waiting.values()].flat().reverse();
  }
  return pairing;
}
