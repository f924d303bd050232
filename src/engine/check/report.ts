import type { Listing } from '../../measure/discover.ts';
import { countByRule } from '../../measure/findings.ts';
import type { Spec, WriteMode } from '../../spec/schema.ts';
import type { LedgerRow } from '../../state/ledger/rows.ts';
import type { FailureGroup, LedgerStatus, Standings } from '../../state/ledger/standings.ts';
import { failureGroups, ledgerStatus } from '../../state/ledger/standings.ts';
import type { RuleCount } from '../../sys/text/rule-counts.ts';

export interface TargetSummary {
  id: string;
  status: LedgerStatus;
  failures: number;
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
  targets: TargetSummary[];
  repeated_failures: FailureGroup[];
  inspected: Inspection[];
  local_check: 'passed' | 'failed' | 'skipped' | 'none';
}

export type ListSummary = Pick<
  CheckReport,
  'discovered' | 'finding_count' | 'findings_by_rule' | 'targets' | 'repeated_failures'
>;

/** A check's progress, in the order that it happens. */
export type InspectEvent =
  | ({ type: 'started' } & Pick<CheckReport, 'cwd' | 'branch' | 'state_file'>)
  | { type: 'warning'; message: string }
  | ({ type: 'listed' } & ListSummary)
  | { type: 'inspecting'; id: string; status?: LedgerStatus; record: unknown; history: LedgerRow[] }
  | { type: 'command'; label: string }
  | { type: 'output'; chunk: Buffer }
  | { type: 'exited'; exitCode: number };

/** The live targets' standing. Groups are ordered by count, then discovery order, then first appearance. */
export function summarize(listing: Listing, standings: Standings, spec: Spec): ListSummary {
  const targets: TargetSummary[] = [];
  const groups: FailureGroup[] = [];
  for (const { id, findings } of listing.targets.values()) {
    const standing = standings.of(id);
    const failures = standing.failures.length;
    targets.push({
      id,
      status: ledgerStatus(id, standing, spec),
      failures,
      ...(findings && { finding_count: findings.length }),
    });
    if (failures > 0) for (const group of failureGroups(id, standing, spec)) groups.push(group);
  }
  const { discovered, coverage } = listing;
  const counts = coverage && { finding_count: discovered, findings_by_rule: countByRule(listing.targets.values()) };
  return { discovered, ...counts, targets, repeated_failures: groups.sort((a, b) => b.count - a.count) };
}
