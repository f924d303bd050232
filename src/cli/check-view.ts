import type { CheckedRepository, InspectEvent, ListSummary, TargetSummary } from '../engine/check/report.ts';
import { SHOWN_ROWS, title } from '../engine/check/wording.ts';
import type { Spec } from '../spec/schema.ts';
import { describeReading } from '../state/numbers.ts';
import { groupBy } from '../sys/group-by.ts';
import { toJson } from '../sys/text/json.ts';
import { count, indent } from '../sys/text/phrases.ts';
import { type Printer, warn } from './output.ts';

function more(rows: unknown[]): string[] {
  return rows.length > SHOWN_ROWS ? [`  and ${rows.length - SHOWN_ROWS} more; --json lists them all`] : [];
}

type Row = TargetSummary & { isGone?: boolean };

function targetLine({ id, status, failures, finding_count, reason, isGone }: Row): string {
  const notes = [
    isGone && 'no longer listed',
    finding_count && `findings: ${finding_count}`,
    failures && `failures: ${failures}`,
  ].filter(Boolean);
  const why = reason ? `  ${reason.split('\n').join(' ')}` : '';
  return `  ${status.padEnd(8)} ${id}${notes.length > 0 ? `  (${notes.join(', ')})` : ''}${why}`;
}

function ruleLines({ finding_count: total, findings_by_rule: rules }: ListSummary): string[] {
  if (!rules) return [];
  const width = String(rules[0]?.count).length;
  const rows = rules.slice(0, SHOWN_ROWS).map(({ rule, count }) => `  ${String(count).padStart(width)}  ${rule}`);
  return ['', `Findings: ${total}`, ...rows, ...more(rules)];
}

function numberLines({ numbers }: ListSummary): string[] {
  if (!numbers) return [];
  const rows = numbers.slice(0, SHOWN_ROWS).map((reading) => `  ${describeReading(reading)}`);
  return ['', 'Numbers, from one run:', ...rows, ...more(numbers)];
}

function summaryLines(summary: ListSummary, threshold: number): string[] {
  const { discovered, targets, unlisted, repeated_failures: groups } = summary;
  const beforeDedupe = summary.findings_by_rule || summary.numbers ? '' : ` (${discovered} before dedupe)`;
  // Those that need a person come first, so that a long list cannot hide them.
  const rows: Row[] = [
    ...unlisted.map((target) => ({ ...target, isGone: true })),
    ...targets.filter(({ status }) => status !== 'open'),
    ...targets.filter(({ status }) => status === 'open'),
  ];
  const amount = (wanted: string): string => `${rows.filter(({ status }) => status === wanted).length} ${wanted}`;
  return [
    ...ruleLines(summary),
    ...numberLines(summary),
    '',
    `Targets: ${targets.length}${beforeDedupe}, ${['stuck', 'blocked', 'held'].map(amount).join(', ')}`,
    ...rows.slice(0, SHOWN_ROWS).map(targetLine),
    ...more(rows),
    '',
    `Repeated failures (stuck at ${threshold}):${groups.length === 0 ? ' none' : ''}`,
    ...groups
      .slice(0, SHOWN_ROWS)
      .map(({ key, count, stuck }) => `  ${count}x ${toJson(key)}${stuck ? '  STUCK' : ''}`),
    ...more(groups),
  ];
}

function inspectionLines({ id, status, record, history }: InspectEvent & { type: 'inspecting' }): string[] {
  return [
    '',
    `Target ${id}: ${status ?? 'not listed now'}`,
    ...(status ? [`  record: ${toJson(record)}`] : []),
    `  ledger rows: ${history.length}${history.length > SHOWN_ROWS ? ', ending with' : ''}`,
    ...history.slice(-SHOWN_ROWS).map((row) => `    ${toJson(row)}`),
  ];
}

function repositoryLines({ name, report, failure = '' }: CheckedRepository): string[] {
  if (!report) return [`${name}: unknown`, ...indent(failure).split('\n')];
  const tests =
    report.local_check === 'passed' || report.local_check === 'failed' ? `; local check ${report.local_check}` : '';
  return [`${name}: ${targetCounts(report)}${tests}`];
}

export function targetCounts({ targets, unlisted }: ListSummary): string {
  const amounts = [...groupBy([...targets, ...unlisted], ({ status }) => status)].map(
    ([status, { length }]) => `${length} ${status}`,
  );
  return count(targets.length, 'target') + (amounts.length > 0 ? ` (${amounts.join(', ')})` : '');
}

/** Prints the events of `create-loop check` as they arrive, in the same format as the driver. */
export function checkView(spec: Spec, out: Printer): (event: InspectEvent) => void {
  // Each control character is shown, not dropped, so that two different ids never look alike.
  const print = (...lines: string[]): void =>
    out.line(lines.map((line) => line.replace(/\p{Cc}/gu, '\uFFFD')).join('\n'));
  return (event) => {
    switch (event.type) {
      case 'started':
        return print(
          title(spec),
          `cwd:        ${event.cwd}`,
          `branch:     ${event.branch ?? 'none'}`,
          `state file: ${event.state_file}`,
        );
      case 'warning':
        return warn(event.message);
      case 'checked':
        return print(...repositoryLines(event));
      case 'listed':
        return print(...summaryLines(event, spec.fail_condition_rule.threshold));
      case 'inspecting':
        return print(...inspectionLines(event));
      case 'command':
        return print('', event.label);
      case 'output':
        return void out.stream.write(event.chunk);
      case 'exited':
        return print(`(exit ${event.exitCode})`);
    }
  };
}
