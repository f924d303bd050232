/** An amount that is missing counts as nothing. */
export function sumOf<Item>(items: Iterable<Item>, amountOf: (item: Item) => number | null | undefined): number {
  let sum = 0;
  for (const item of items) sum += amountOf(item) ?? 0;
  return sum;
}
