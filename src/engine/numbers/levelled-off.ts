import { aimOf } from '../../spec/improve.ts';
import type { Spec } from '../../spec/schema.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { Standing, Standings } from '../../state/ledger/standings.ts';
import { ledgerStatus } from '../../state/ledger/standings.ts';
import { NO_GAIN } from '../../state/numbers.ts';
import type { Target } from '../../state/target.ts';
import { count } from '../../sys/text/phrases.ts';

// A number without a goal is never off discovery's list. It is done when it has gained, and then gains no more.

const hasNoGoal = (id: string, { runtime: { improve } }: Spec): boolean =>
  improve !== undefined && aimOf(improve, id).goal === undefined;

/** The row that resolves such a number, if the fail rule has just ended it. In a pull request, a gain counts once it is merged. */
export function levellingOff(id: string, standing: Standing, spec: Spec): LedgerRow | undefined {
  const { lastGain, failures } = standing;
  const hasGained = spec.runtime.land?.to === 'pull_requests' ? lastGain?.pull_state === 'merged' : lastGain;
  if (!hasGained || !hasNoGoal(id, spec) || ledgerStatus(id, standing, spec) !== 'stuck') return undefined;
  if (!failures.some(({ symptom }) => symptom === NO_GAIN)) return undefined;
  const reason = `It gained, and then no more in ${count(failures.length, 'try', 'tries')}. Reset it to go on.`;
  return { target: id, outcome: 'resolved', symptom: NO_GAIN, reason, by_loop: true };
}

/** The targets that are left once those are taken out. */
export function withoutLevelledOff(
  targets: Map<string, Target>,
  standings: Standings,
  spec: Spec,
): Map<string, Target> {
  if (!spec.runtime.improve) return targets;
  return new Map(
    [...targets].filter(([id]) => !(standings.of(id).resolved?.symptom === NO_GAIN && hasNoGoal(id, spec))),
  );
}
