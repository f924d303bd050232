export interface Budget {
  items: number;
  bytes: number;
}

/** Renders as many items as fit the budget. An item that is too large is skipped, and later ones are still tried. */
export function renderWithinBudget<Item, Piece extends { toString(): string }>(
  budget: Budget,
  items: Item[],
  render: (item: Item) => Piece,
): { pieces: Piece[]; leftOut: number } {
  const pieces: Piece[] = [];
  let room = budget.bytes;
  for (const item of items.slice(0, budget.items)) {
    const piece = render(item);
    const size = Buffer.byteLength(piece.toString());
    if (size > room) continue;
    room -= size;
    pieces.push(piece);
  }
  return { pieces, leftOut: items.length - pieces.length };
}
