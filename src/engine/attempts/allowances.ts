import type { Spec } from '../../spec/schema.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { EXIT } from '../../sys/errors.ts';
import { type Allowance, type Budget, unspentOf, type WithAllowance } from '../../work/agents/budget.ts';
import type { Controls } from '../control/controls.ts';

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

/** What a run has left of `budget_usd`, with what its earlier journals have spent. Undefined without a budget. */
export const budgetLeft = ({ state }: Journal, usd: number | undefined): number | undefined =>
  usd && Math.max(0, usd - state.costUsd - state.carriedOver.cost_usd);

/** Once the money is spent, no attempt starts. Those under way finish, since their cost is already half paid. */
export function holdToBudget({ isSpent }: Pick<Budget, 'isSpent'>, controls: Controls, { runtime }: Spec): void {
  if (isSpent) controls.end({ exit: EXIT.unfinished, reason: `It spent its budget_usd of $${runtime.budget_usd}.` });
}
