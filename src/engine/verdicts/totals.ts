import type { Spec } from '../../spec/schema.ts';
import type { Totals } from '../../state/journal/events.ts';
import type { RunState } from '../../state/journal/state.ts';
import { ledgerStatus, type Standings } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { whyForPerson, whyHeld } from './rows.ts';

/** Counts the whole list. For a target that the run leaves out, it goes by the ledger. */
export function countTotals(
  listed: Map<string, Target>,
  { targets: own, findings }: RunState,
  standings: Standings,
  spec: Spec,
): Totals {
  const outside: NonNullable<Totals['outside']> = { targets: 0, needs_person: [] };
  let [targets, findingCount] = [0, 0];
  for (const target of listed.values()) {
    const { id } = target;
    findingCount += target.findings?.length ?? 0;
    const status = own.get(id)?.status;
    if (status !== undefined) {
      if (status !== 'resolved') targets++;
      continue;
    }
    const standing = standings.of(id);
    if (standing.resolved && spec.runtime.done_when === 'verified') continue;
    outside.targets++;
    const byLedger = ledgerStatus(id, standing, spec);
    const held = whyHeld(standing, spec);
    if (byLedger !== 'open') outside.needs_person.push({ id, status: byLedger, ...whyForPerson(standing) });
    else if (held) outside.needs_person.push({ id, status: 'waiting', ...held });
  }
  return {
    targets: targets + outside.targets,
    findings: findings && findingCount,
    outside: outside.targets > 0 ? outside : undefined,
  };
}
