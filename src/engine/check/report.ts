import type { Listing } from '../../measure/discover.ts';
import { countByRule } from '../../measure/findings.ts';
import { readingsOf } from '../../measure/numbers/numbers.ts';
import type { Spec, WriteMode } from '../../spec/schema.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { FailureGroup, LedgerStatus, Standing, Standings } from '../../state/ledger/standings.ts';
import { awaitsApproval, failureGroups, ledgerStatus, MAX_UNANSWERED } from '../../state/ledger/standings.ts';
import type { Reading } from '../../state/numbers.ts';
import type { RuleCount } from '../../sys/text/rule-counts.ts';
import { withoutLevelledOff } from '../numbers/levelled-off.ts';
import { NO_ANSWER } from './wording.ts';

/** `held` is a change that waits for approval. Every status but `open` needs a person. */
export type CheckStatus = LedgerStatus | 'held';

export interface TargetSummary {
  /** With `runtime.repositories`: the one that it is in. */
  repository?: string;
  id: string;
  status: CheckStatus;
  failures: number;
  /** Why it is blocked, if the ledger says. */
  reason?: string;
  /** Only with a format. */
  finding_count?: number;
}

export interface Inspection {
  id: string;
  /** Whether discovery lists it now. If not, its record is null. */
  live: boolean;
  record: unknown;
  /** Null when the loop has no probe. */
  probe_exit: number | null;
}

/** What `check --json` and the driver's `--json` print. */
export interface CheckReport {
  loop: string;
  write_mode: WriteMode;
  cwd: string;
  branch: string | null;
  state_file: string;
  /** Records before dedupe. */
  discovered: number;
  /** Only with a format, as is `findings_by_rule`. */
  finding_count?: number;
  findings_by_rule?: RuleCount[];
  /** Only with `improve`: every number, from one run. */
  numbers?: Reading[];
  targets: TargetSummary[];
  /** The blocked targets that discovery no longer lists, by id. */
  unlisted: TargetSummary[];
  repeated_failures: FailureGroup[];
  inspected: Inspection[];
  local_check: 'passed' | 'failed' | 'skipped' | 'none';
  repositories?: CheckedRepository[];
}

/** One of `runtime.repositories`, with its own report or with why it has none. */
export interface CheckedRepository {
  name: string;
  report?: CheckReport;
  failure?: string;
}

export type ListSummary = Pick<
  CheckReport,
  'discovered' | 'finding_count' | 'findings_by_rule' | 'numbers' | 'targets' | 'unlisted' | 'repeated_failures'
>;

/** A check's progress, in the order that it happens. */
export type InspectEvent =
  | ({ type: 'started' } & Pick<CheckReport, 'cwd' | 'branch' | 'state_file'>)
  | { type: 'warning'; message: string }
  | ({ type: 'checked' } & CheckedRepository)
  | ({ type: 'listed' } & ListSummary)
  | { type: 'inspecting'; id: string; status?: CheckStatus; record: unknown; history: LedgerRow[] }
  | { type: 'command'; label: string }
  | { type: 'output'; chunk: Buffer }
  | { type: 'exited'; exitCode: number };

export function summaryOf(id: string, standing: Standing, spec: Spec): TargetSummary {
  const { blocked, unanswered = 0 } = standing;
  const failures = standing.failures.length;
  const status = ledgerStatus(id, standing, spec);
  const reason = blocked?.reason ?? blocked?.symptom;
  if (status !== 'open') return { id, status, failures, ...(typeof reason === 'string' && { reason }) };
  if (unanswered >= MAX_UNANSWERED) return { id, status: 'blocked', failures, reason: NO_ANSWER };
  return { id, status: awaitsApproval(standing) ? 'held' : 'open', failures };
}

/** Groups are ordered by count, then discovery order, then first appearance. */
export function summarize(listing: Listing, standings: Standings, spec: Spec): ListSummary {
  const targets: TargetSummary[] = [];
  const groups: FailureGroup[] = [];
  for (const { id, findings } of withoutLevelledOff(listing.targets, standings, spec).values()) {
    const standing = standings.of(id);
    const target = summaryOf(id, standing, spec);
    targets.push(findings ? { ...target, finding_count: findings.length } : target);
    if (target.failures > 0) for (const group of failureGroups(id, standing, spec)) groups.push(group);
  }
  // A target that is gone and only stuck or held is done, and the next run records that.
  const unlisted = [...standings.entries()]
    .flatMap(([id, standing]) => (listing.targets.has(id) ? [] : summaryOf(id, standing, spec)))
    .filter(({ status }) => status === 'blocked')
    .sort((a, b) => Buffer.compare(Buffer.from(a.id), Buffer.from(b.id)));
  const { discovered, coverage } = listing;
  const counts = coverage && { finding_count: discovered, findings_by_rule: countByRule(listing.targets.values()) };
  const numbers = listing.numbers && { numbers: readingsOf(listing) };
  return {
    discovered,
    ...counts,
    ...numbers,
    targets,
    unlisted,
    repeated_failures: groups.sort((a, b) => b.count - a.count),
  };
}
