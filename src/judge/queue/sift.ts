/**
 * Finds which of `items` must go so that the rest pass `judge`, in about log N calls for the first and 2 log N for each other.
 * It adds as many as it can to those already accepted, and halves what fails. A judge that names the items at fault
 * saves the halving, and they are refused once they have failed again on top of the others.
 */
export async function sift<Item, Why>(
  items: Item[],
  judge: (items: Item[], isAlone: boolean) => Promise<Why | Map<Item, Why> | undefined>,
): Promise<Map<Item, Why>> {
  const accepted = new Set<Item>();
  const refused = new Map<Item, Why>();

  /** One bad item is the commonest case, so all the others get one try together. */
  async function tryTheRest(): Promise<void> {
    const rest = items.filter((item) => !refused.has(item));
    if (rest.length - accepted.size < 2 || (await judge(rest, false)) !== undefined) return;
    for (const item of rest) accepted.add(item);
  }

  async function add(more: Item[]): Promise<void> {
    if (more.every((item) => accepted.has(item))) return;
    const added = new Set(more);
    const objection = await judge(
      items.filter((item) => accepted.has(item) || added.has(item)),
      more.length === 1,
    );
    if (objection === undefined) {
      for (const item of more) accepted.add(item);
      return;
    }

    const named = objection instanceof Map ? objection : undefined;
    const blamed = more.filter((item) => named?.has(item));
    if (more.length === 1 || blamed.length === more.length) {
      // One that spoils an accepted item is refused for what it did to that.
      for (const item of more)
        refused.set(item, named ? (named.get(item) ?? ([...named.values()][0] as Why)) : (objection as Why));
      return refused.size === more.length ? tryTheRest() : undefined;
    }
    const half = Math.ceil(more.length / 2);
    await add(blamed.length > 0 ? more.filter((item) => !named?.has(item)) : more.slice(0, half));
    await add(blamed.length > 0 ? blamed : more.slice(half));
  }

  await add(items);
  return refused;
}
