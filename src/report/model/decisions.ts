import type { RunState } from '../../state/journal/state.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import { needsPerson } from './standing.ts';

const REASONS: Record<string, string> = {
  blocked: 'A person has undone its change.',
  reset: 'A person has given it a new start.',
  approved: 'A person has approved its change, which is still to land.',
  rejected: 'A person has sent its change back.',
};

/**
 * Applies what people have decided since the run's last event, which only the next run will journal. Returns the targets
 * that `undo` has put back on the list.
 */
export function applyDecisions(state: RunState, ledger: LedgerRow[]): string[] {
  if (!state.totals && state.targets.size === 0) return [];
  const latest = new Map<string, LedgerRow>();
  const undone = new Set<string>();
  for (const row of ledger) {
    const { target, outcome, by, ts, ends_waivers } = row;
    if (!by || !Object.hasOwn(REASONS, outcome) || !(Date.parse(String(ts)) > state.lastAt)) continue;
    latest.set(target, row);
    if (outcome === 'blocked') undone.add(target);
    // An `undo` that could not move the branch takes its block back with such a row.
    else if (outcome === 'reset' && !ends_waivers) undone.delete(target);
  }
  const isListed = (id: string): boolean => (state.targets.get(id)?.status ?? 'resolved') !== 'resolved';
  const putBack = [...undone].filter((id) => !isListed(id));
  for (const [id, { outcome }] of latest) {
    const target = state.targets.get(id);
    if (!undone.has(id) && !(target && needsPerson(target))) continue;
    const status = outcome === 'blocked' ? 'blocked' : 'open';
    state.apply({ at: state.lastAt, type: 'status', id, status, reason: REASONS[outcome] });
  }
  const outside = state.totals?.outside;
  if (outside) outside.needs_person = outside.needs_person.filter(({ id }) => !latest.has(id));
  return putBack;
}
