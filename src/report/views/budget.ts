export interface Budget {
  items: number;
  bytes: number;
}

/** Renders as many items as fit the budget. An item that is too large is skipped, and later ones are still tried. */
export function renderWithinBudget<Item, Piece extends { toString(): string }>(
  budget: Budget,
  items: Item[],
  render: (item: Item) => Piece,
): { pieces: Piece[]; leftOut: Item[] } {
  const pieces: Piece[] = [];
  const skipped: Item[] = [];
  let room = budget.bytes;
  for (const item of items.slice(0, budget.items)) {
    const piece = render(item);
    const size = Buffer.byteLength(piece.toString());
    if (size > room) skipped.push(item);
    else {
      room -= size;
      pieces.push(piece);
    }
  }
  return { pieces, leftOut: skipped.concat(items.slice(budget.items)) };
}
