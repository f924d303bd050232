import type { Runtime } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import type { AttemptedTarget, Explanation } from '../../state/journal/events.ts';
import { heldPatchPath } from '../../state/kept-changes.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { Standing } from '../../state/ledger/standings.ts';
import { awaitsApproval } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { hashOf } from '../../sys/text/hash.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { toJson, valueAt } from '../../sys/text/json.ts';
import { count } from '../../sys/text/phrases.ts';
import type { Unjudged, Verdict } from './observation.ts';

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function explanationIn(row: JsonObject | undefined): Explanation {
  return { symptom: textOf(row?.symptom), reason: textOf(row?.reason), log: textOf(row?.log) };
}

/** Why a stuck or blocked target needs a person. */
export function whyForPerson({ blocked, failures }: Standing): Explanation {
  const why = explanationIn(blocked ?? failures.at(-1));
  if (blocked) return { ...why, reason: why.reason ?? why.symptom ?? 'No reason was given.' };
  const { symptom, reason } = why;
  const failed = `It failed ${count(failures.length, 'time')}${symptom ? `: ${symptom}` : '.'}`;
  // Some views put it all on one line, where only the full stop parts the two.
  return { ...why, reason: reason ? `${failed.replace(/\.?$/, '.')}\n${reason}` : failed };
}

/** Undefined unless a change to the target waits for a person's answer. */
export function whyHeld(standing: Standing, { loop_slug }: Spec): Explanation | undefined {
  if (!awaitsApproval(standing)) return undefined;
  const { held, reason: question } = standing.held as LedgerRow;
  const reason = `It waits for approval${question ? `: ${question}` : '.'}`;
  return { reason, held: heldPatchPath(loop_slug, String(held)) };
}

/** Short hashes of the `reopen_on` fields, which may be large. */
export function fieldHashes(record: unknown, fields: string[]): JsonObject {
  return Object.fromEntries(fields.map((field) => [field, hashOf(toJson(valueAt(record, field)), 12)]));
}

/** A ledger row. One that counts against its target also gets the record's fields that the spec goes by. */
export function rowFor({ id, record }: Target, verdict: Verdict, spec: Spec, extra: JsonObject = {}): LedgerRow {
  const row: LedgerRow = { target: id, ...verdict, ...extra };
  if (!['failed', 'relapsed', 'blocked'].includes(verdict.outcome)) return row;
  for (const field of spec.fail_condition_rule.group_by) {
    if (field !== 'symptom' && row[field] === undefined) row[field] = valueAt(record, field);
  }
  if (spec.runtime.reopen_on.length > 0) row.seen = fieldHashes(record, spec.runtime.reopen_on);
  return row;
}

/** Whether commands will be asked about a target that may no longer be listed, so that its record must be kept. */
export const needsRecord = ({ pending, verify }: Runtime): boolean => pending !== undefined || verify !== undefined;

/** The row that comes before work which must not be repeated. If nothing follows it, the attempt was interrupted. */
export function startedRow({ id, record }: AttemptedTarget, attempt: string): LedgerRow {
  return { target: id, outcome: 'started', attempt, unjudged: { outcome: 'interrupted' }, record };
}

/** The row that leaves an attempt in the ledger, for a later round or a later run to judge. */
export function parkedRow(target: Target, { key, log, result, findingCount }: Unjudged, spec: Spec): LedgerRow {
  const record = needsRecord(spec.runtime) ? target.record : undefined;
  return rowFor(target, { outcome: 'waiting' }, spec, {
    attempt: key,
    log,
    unjudged: result,
    record,
    finding_count: findingCount,
  });
}
