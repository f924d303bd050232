import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isOwnFile } from '../../engine/attempts/evidence.ts';
import { explanationIn } from '../../engine/verdicts/rows.ts';
import type { Loop } from '../../spec/loop.ts';
import { type LedgerChoice, ledgerPathOf } from '../../state/ledger/path.ts';
import { type LedgerRow, readRows } from '../../state/ledger/rows.ts';
import { unlessGone } from '../../sys/files/deletable.ts';

const MAX_REFUSALS = 30;
const REFUSING = ['failed', 'tried', 'escalated', 'rejected'];

/** An attempt whose work a gate refused, or a person rejected. */
export interface RefusedAttempt {
  /** From 1, oldest first. The agent cites it by this. */
  number: number;
  /** More than one for a batch. */
  targets: string[];
  outcome: string;
  symptom?: string;
  /** The gate's reason, or the person's note. */
  reason?: string;
  /** Relative to the root. Absent once the file has been pruned. */
  log?: string;
  patch?: string;
}

type Unnumbered = Omit<RefusedAttempt, 'number'>;

/** A person's note says most, and a patch says more than a symptom. */
const worthOf = ({ outcome, patch }: Unnumbered): number => (outcome === 'rejected' ? 2 : 0) + (patch ? 1 : 0);

/** The refusals among ledger rows that teach most, and of equals the newest. */
export function refusedAttemptsIn(rows: LedgerRow[], isKept: (path: string) => boolean): RefusedAttempt[] {
  const kept = (path: unknown): string | undefined => (isOwnFile(path) && isKept(path) ? path : undefined);
  const attempts = new Map<unknown, Unnumbered>();
  for (const row of rows) {
    const { target, outcome } = row;
    if (!REFUSING.includes(outcome)) continue;
    const { symptom, reason } = explanationIn(row);
    const patch = kept(row.patch);
    // The rows of a batch share a patch.
    const key = patch ? `${patch} ${outcome} ${symptom}` : row;
    const attempt = attempts.get(key) ?? { targets: [], outcome, symptom, reason, log: kept(row.log), patch };
    attempt.targets.push(target);
    attempts.set(key, attempt);
  }
  const all = [...attempts.values()];
  const best = new Set(all.toSorted((a, b) => worthOf(a) - worthOf(b)).slice(-MAX_REFUSALS));
  return all.filter((attempt) => best.has(attempt)).map((attempt, index) => ({ number: index + 1, ...attempt }));
}

export function readRefusals(loop: Loop, choice: LedgerChoice): RefusedAttempt[] {
  const { root, spec } = loop;
  const rows: LedgerRow[] = [];
  const ledger = unlessGone(() => readFileSync(ledgerPathOf(loop, choice), 'utf8')) ?? '';
  readRows(ledger, { key: spec.target_identity_key, root }, (row) => rows.push(row));
  return refusedAttemptsIn(rows, (path) => existsSync(resolve(root, path)));
}
