import { createHash } from 'node:crypto';
import type { AttemptResult } from '../../exec/attempt-result.ts';
import type { Explanation, TargetStatus } from '../../journal/events.ts';
import type { LedgerRow } from '../../ledger/rows.ts';
import type { Target } from '../../targets/identity.ts';
import { type JsonObject, toJson, valueAt } from '../../text/json.ts';
import type { Run } from './run.ts';
import type { Verdict } from './verdict.ts';

/** An attempt that has ended and has had no verdict, be it this run's or an earlier one's. */
export interface Unjudged {
  key: string;
  work: AttemptResult;
  record?: unknown;
  log?: string;
  /** Whether the ledger already says that it waits. */
  isParked: boolean;
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function unjudgedAttempt({ journal, ledger }: Run, id: string): Unjudged | undefined {
  const own = journal.state.unjudged.get(id);
  if (own) {
    const log = own.logged ? journal.store.logPath(journal.id, own.serial) : undefined;
    return { key: journal.attemptKey(own.serial), work: own.work, record: own.record, log, isParked: false };
  }
  const row = ledger.standings.of(id).unjudged;
  return (
    row && {
      key: String(row.attempt),
      work: row.unjudged as AttemptResult,
      record: row.record,
      log: textOf(row.log),
      isParked: true,
    }
  );
}

/** Short hashes of the `reopen_on` fields, which may be large. */
export function fingerprint(record: unknown, fields: string[]): JsonObject {
  const hash = (field: string): string =>
    createHash('sha256')
      .update(toJson(valueAt(record, field)))
      .digest('hex');
  return Object.fromEntries(fields.map((field) => [field, hash(field).slice(0, 12)]));
}

/** Appends a row. One that counts against its target also gets the record's fields that the spec goes by. */
export function addRow(run: Run, { id, record }: Target, verdict: Verdict, extra: JsonObject = {}): void {
  const { fail_condition_rule, runtime } = run.loop.spec;
  const row: LedgerRow = { target: id, ...verdict, ...extra };
  if (['failed', 'relapsed', 'blocked'].includes(verdict.outcome)) {
    for (const field of fail_condition_rule.group_by) {
      if (field !== 'symptom' && row[field] === undefined) row[field] = valueAt(record, field);
    }
    if (runtime.reopen_on.length > 0) row.seen = fingerprint(record, runtime.reopen_on);
  }
  run.ledger.append(row);
}

/** The ledger first: a crash between the two is mended from it, and so no verdict is counted twice. */
export function giveVerdict(
  run: Run,
  target: Target,
  attempt: Unjudged,
  verdict: Verdict,
  extra: JsonObject = {},
): void {
  addRow(run, target, verdict, { attempt: attempt.key, log: attempt.log, ...extra });
  run.journal.emit({ type: 'verdict', id: target.id, attempt_key: attempt.key, ...verdict });
}

/** Leaves an attempt in the ledger, for a later round or a later run to judge. */
export function park(run: Run, target: Target, attempt: Unjudged): void {
  if (attempt.isParked) return;
  const { pending, verify } = run.loop.spec.runtime;
  const record = pending || verify ? target.record : undefined;
  giveVerdict(run, target, attempt, { outcome: 'waiting' }, { unjudged: attempt.work, record });
}

export function explanationIn(row: JsonObject | undefined): Explanation {
  return { symptom: textOf(row?.symptom), reason: textOf(row?.reason), log: textOf(row?.log) };
}

export function setStatus<Status extends TargetStatus>(
  { journal }: Run,
  id: string,
  status: Status,
  why: Explanation,
): Status {
  const known = journal.state.targets.get(id);
  const isNews =
    known?.status !== status || known.symptom !== why.symptom || known.reason !== why.reason || known.log !== why.log;
  if (isNews) journal.emit({ type: 'status', id, status, ...why });
  return status;
}
