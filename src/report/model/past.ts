import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { emptyRow, type HistoryRow, rowOf } from '../../state/journal/history.ts';
import type { RunState } from '../../state/journal/state.ts';
import { type LedgerRow, readRows } from '../../state/ledger/rows.ts';
import type { Standings } from '../../state/ledger/standings.ts';
import type { Store } from '../../state/store.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import type { Fix } from '../schema.ts';

export interface LedgerFix extends Fix {
  at: string;
}

/** The ledger as it stood at the time `until`. It outlives the runs, of which only some are kept. */
export function ledgerAt(store: Store, { opening }: RunState, until: string | undefined): LedgerRow[] {
  const text = opening?.state_file && unlessGone(() => readFileSync(resolve(store.root, opening.state_file), 'utf8'));
  const rows: LedgerRow[] = [];
  readRows(text ?? '', { key: ['target'], root: store.root }, (row) => {
    if (until === undefined || String(row.ts) <= until) rows.push(row);
  });
  return rows;
}

/** Oldest first. */
export function fixesIn(standings: Standings): LedgerFix[] {
  return [...standings.entries()]
    .flatMap(([id, { resolved }]) =>
      resolved?.by_loop === true
        ? { id, run: String(resolved.attempt ?? '').split('/')[0] ?? '', at: String(resolved.ts) }
        : [],
    )
    .sort((a, b) => a.at.localeCompare(b.at));
}

/** The row for what `stored` lacks of a kept run: one that is still going, was cut short, or is of an older release. */
export function unrecordedRow(run: string, state: RunState, stored: HistoryRow[]): HistoryRow | undefined {
  const parts = stored.filter((row) => row.run === run).map(({ part }) => part);
  const isFinished = state.ending?.isFinal === true;
  if (!state.opening || (isFinished && parts.length > 0) || parts.includes(state.part.part)) return undefined;
  return rowOf(run, state, parts.length > 0 ? state.part : state.whole, isFinished ? 'finished' : 'unfinished');
}

/** `rows`, and one for each run of which only the ledger still tells. Oldest first. */
export function historyOf(rows: HistoryRow[], fixes: LedgerFix[], until: string | undefined): HistoryRow[] {
  const known = new Set(['', ...rows.map(({ run }) => run)]);
  const pruned = new Map<string, HistoryRow>();
  for (const { id, run, at } of fixes.filter((fix) => !known.has(fix.run))) {
    const row = pruned.get(run) ?? emptyRow(run, 'unknown', at);
    row.fixed = row.fixed_ids.push(id);
    pruned.set(run, row);
  }
  return [...rows, ...pruned.values()]
    .filter(({ ended_at }) => until === undefined || ended_at <= until)
    .sort((a, b) => a.ended_at.localeCompare(b.ended_at));
}

/** `history`, with the targets and findings that `undo` has put back added to its last counts. */
export function withUndone(history: HistoryRow[], targets: number, findings: number): HistoryRow[] {
  const at = history.findLastIndex(({ targets_after }) => targets_after !== null);
  const row = history[at];
  if (!row) return history;
  const findings_after = row.findings_after === null ? null : row.findings_after + findings;
  return history.with(at, { ...row, targets_after: (row.targets_after ?? 0) + targets, findings_after });
}
