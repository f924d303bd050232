import type { Journal } from '../../state/journal/writer.ts';
import { type Allowance, type Budget, unspentOf, type WithAllowance } from '../../work/agents/budget.ts';

/** One attempt's way to the budget. What it holds is journalled, so that it stays spent if the run dies. */
export function allowancesFor(
  budget: Pick<Budget, 'withAllowance'>,
  journal: Journal,
  attempt: number,
  onReserved?: () => void,
): WithAllowance {
  const held = new Set<Allowance>();
  const record = (): void => journal.emit({ type: 'reserved', attempt, cost_usd: unspentOf(held) });
  return (wantedUsd, signal, use) =>
    budget.withAllowance(wantedUsd, signal, async (allowance) => {
      if (!allowance) return use(allowance);
      onReserved?.();
      held.add(allowance);
      record();
      try {
        return await use(allowance);
      } finally {
        held.delete(allowance);
        record();
      }
    });
}
