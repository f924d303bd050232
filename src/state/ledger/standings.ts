import { maxAttempts } from '../../spec/defaults.ts';
import type { Spec } from '../../spec/schema.ts';
import { type JsonObject, toJson, valueAt } from '../../sys/text/json.ts';
import type { LedgerRow } from './rows.ts';

export const RELAPSE_SYMPTOM = 'came back';

/** After this many surveys in a row in which a command could not tell, a target needs a person. */
export const MAX_UNANSWERED = 10;

const MAX_NOTES = 5;
const MAX_TRIED = 20;

export interface FailureGroup {
  key: JsonObject;
  count: number;
  stuck: boolean;
}

/** What the ledger says about one target. */
export interface Standing {
  /** The rows that still count against it, oldest first. */
  failures: LedgerRow[];
  blocked?: LedgerRow;
  /** The row that resolved it, until something else happens to it. */
  resolved?: LedgerRow;
  /** A `waiting` row for an attempt that has had no verdict yet. */
  unjudged?: LedgerRow;
  /** The row which says that `notify` has run since it last turned stuck or blocked. */
  notified?: LedgerRow;
  /** When its last attempt met an outage, if it did. */
  outageAt?: number;
  /** The `reopen_on` fields as they last stood. */
  seen?: JsonObject;
  /** The checks that a person has waived, until it is resolved or they reset it. */
  waived?: string[];
  /** Which of `runtime.workers` it has reached, and its attempts there without progress. */
  rung?: number;
  tries?: number;
  /** The row of its last attempt that did not help, charged or not. */
  lastTry?: LedgerRow;
  /** Whether its last attempt lowered its findings. */
  hasProgressed?: boolean;
  /** The row of its last progress since it was reset. */
  lastGain?: LedgerRow;
  /** With `improve`: the rows of its latest changes, oldest first. */
  tried?: LedgerRow[];
  /** How many times in a row a command could not tell how it stands. */
  unanswered?: number;
  /** The row of its work that waits for approval, or has it and is still to land. */
  held?: LedgerRow;
  isApproved?: boolean;
  /** What people have said on rejecting or resetting it, oldest first, until it is resolved. */
  notes?: string[];
  /** The last pull request that a row told of, and those of its repairs that have been counted. */
  pull?: { number: unknown; state: unknown; repairs: unknown[] };
  /** The last attempt that a row gave a verdict on. */
  judgedAttempt?: unknown;
}

export type LedgerStatus = 'open' | 'stuck' | 'blocked';

const NO_HISTORY: Standing = { failures: [] };

function withRow(before: Standing, row: LedgerRow): Standing {
  const { failures, blocked, notified } = before;
  switch (row.outcome) {
    case 'relapsed':
    case 'failed':
      failures.push(row.outcome === 'relapsed' ? { ...row, symptom: RELAPSE_SYMPTOM } : row);
      return { failures, blocked, notified };
    case 'blocked':
      return { failures, blocked: row, notified };
    case 'resolved':
      // Relapses stay, so that a fix that keeps coming undone ends up stuck.
      return { failures: failures.filter(({ outcome }) => outcome === 'relapsed'), resolved: row };
    case 'progressed':
      return {
        failures: failures.filter(({ outcome }) => outcome === 'relapsed'),
        blocked,
        notified: blocked && notified,
        hasProgressed: true,
      };
    case 'escalated':
    case 'tried':
      return { failures, blocked, notified };
    case 'reset':
      return { failures: [] };
    case 'held':
      return { failures, blocked, held: row };
    case 'approved':
      return { ...before, isApproved: before.held !== undefined && before.held.held === row.held };
    case 'rejected':
      return { failures, blocked };
    case 'unanswered':
      return { ...before, unanswered: (before.unanswered ?? 0) + 1 };
    case 'answered':
      return { ...before, unanswered: undefined, notified: blocked && notified };
    case 'notified':
      return { ...before, notified: row };
    case 'infra':
      return { ...before, outageAt: Date.parse(String(row.ts)) || 0, ...(row.attempt ? { unjudged: undefined } : {}) };
    default:
      if (row.unjudged) return { ...before, unjudged: row };
      return row.attempt ? { ...before, unjudged: undefined } : { ...before };
  }
}

function climb(
  { rung = 0, tries = 0, lastTry }: Standing,
  row: LedgerRow,
): Pick<Standing, 'rung' | 'tries' | 'lastTry'> {
  switch (row.outcome) {
    case 'resolved':
    case 'reset':
      return {};
    case 'progressed':
      return { rung };
    case 'escalated':
      return { rung: typeof row.rung === 'number' ? row.rung : rung + 1, lastTry: row };
    // A fixer would only make the same change again.
    case 'rejected':
      return { rung: rung + 1, lastTry: row };
    case 'tried':
      return { rung, tries: tries + 1, lastTry: row };
    default:
      return { rung, tries, lastTry: row.outcome === 'failed' ? row : lastTry };
  }
}

/** It takes over `before.failures`, so that a long ledger is folded in linear time. */
function fold(before: Standing, row: LedgerRow): Standing {
  const after = Object.assign(withRow(before, row), climb(before, row));
  after.judgedAttempt = row.attempt ?? before.judgedAttempt;
  if (row.outcome === 'waived') after.waived = [...(before.waived ?? []), String(row.check)];
  else if (before.waived && row.outcome !== 'resolved' && !row.ends_waivers) after.waived = before.waived;
  const isNote = (row.outcome === 'rejected' || row.outcome === 'reset') && row.by && typeof row.reason === 'string';
  if (isNote) after.notes = [...(before.notes ?? []), row.reason as string].slice(-MAX_NOTES);
  else if (before.notes && row.outcome !== 'resolved') after.notes = before.notes;
  if (row.pull_state) {
    const counted = before.pull && before.pull.number === row.pull_request ? before.pull.repairs : [];
    after.pull = {
      number: row.pull_request,
      state: row.pull_state,
      repairs: row.repair ? [...counted, row.repair] : counted,
    };
  } else if (before.pull) after.pull = before.pull;
  if (row.outcome === 'progressed') after.lastGain = row;
  else if (before.lastGain && row.outcome !== 'reset') after.lastGain = before.lastGain;
  if (row.tried) after.tried = [...(before.tried ?? []), row].slice(-MAX_TRIED);
  else if (before.tried) after.tried = before.tried;
  if (row.seen) after.seen = row.seen as JsonObject;
  return after;
}

/** The standing that one more row would give. */
export function standingAfter(before: Standing, row: LedgerRow): Standing {
  return fold({ ...before, failures: [...before.failures] }, row);
}

/** A target's failures, grouped by the spec's rule, in the order that each group first appeared. */
export function failureGroups(id: string, { failures }: Standing, spec: Spec): FailureGroup[] {
  const { threshold, group_by } = spec.fail_condition_rule;
  const identityKey = spec.target_identity_key.join();
  const groups = new Map<string, FailureGroup>();
  for (const row of failures) {
    const key: JsonObject = {};
    for (const name of group_by) key[name] = name === identityKey ? id : (valueAt(row, name) ?? null);
    const label = toJson(key);
    const count = (groups.get(label)?.count ?? 0) + 1;
    groups.set(label, { key, count, stuck: count >= threshold });
  }
  return [...groups.values()];
}

export function ledgerStatus(id: string, standing: Standing, spec: Spec): LedgerStatus {
  const { blocked, failures } = standing;
  if (blocked) return 'blocked';
  if (failures.length >= maxAttempts(spec)) return 'stuck';
  const couldBeStuck = failures.length >= spec.fail_condition_rule.threshold;
  return couldBeStuck && failureGroups(id, standing, spec).some((group) => group.stuck) ? 'stuck' : 'open';
}

/** The fold of a ledger: rows go in, in file order, and each target's standing comes out. */
export class Standings {
  readonly #byTarget = new Map<string, Standing>();

  add(row: LedgerRow): void {
    this.#byTarget.set(row.target, fold(this.#byTarget.get(row.target) ?? { failures: [] }, row));
  }

  of(id: string): Standing {
    return this.#byTarget.get(id) ?? NO_HISTORY;
  }

  entries(): IterableIterator<[string, Standing]> {
    return this.#byTarget.entries();
  }
}

export const awaitsApproval = ({ held, isApproved }: Standing): boolean => held !== undefined && !isApproved;
