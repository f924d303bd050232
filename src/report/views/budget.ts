export interface Budget {
  items: number;
  bytes: number;
}

/** Renders items until the budget is spent. One that is too large by itself does not keep out those after it. */
export function within<Item, Piece extends { toString(): string }>(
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
