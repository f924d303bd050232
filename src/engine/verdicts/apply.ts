import type { Journal } from '../../state/journal/writer.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { Decision } from './observation.ts';
import { explanationIn } from './rows.ts';

/** Writes a decision down. The ledger comes first: a crash between the two is mended from it, so no verdict counts twice. */
export function applyDecision(ledger: Ledger, journal: Journal, id: string, { rows, status, why }: Decision): void {
  for (const row of rows) {
    ledger.append(row);
    if (row.attempt) journalVerdict(journal, row);
  }
  const known = journal.state.targets.get(id);
  const isNews =
    known?.status !== status ||
    known.symptom !== why.symptom ||
    known.reason !== why.reason ||
    known.log !== why.log ||
    known.held !== why.held;
  if (isNews) journal.emit({ type: 'status', id, status, ...why });
}

export function journalVerdict(journal: Journal, row: LedgerRow): void {
  const { symptom, reason } = explanationIn(row);
  const by_loop = row.by_loop as boolean | undefined;
  journal.emit({
    type: 'verdict',
    id: row.target,
    attempt_key: String(row.attempt),
    outcome: row.outcome,
    symptom,
    reason,
    by_loop,
    by_person: row.by_person as string | undefined,
  });
}
