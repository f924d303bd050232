import type { RunReport, TargetReport } from '../engine/run-report.ts';
import { describeGoal, describeReading, describeShift } from '../state/numbers.ts';
import { count, grouped, indent, oneLine, printable, someOf } from '../sys/text/phrases.ts';
import { commandLine } from './command-line.ts';
import { type Paint, STATUS_COLOURS } from './paint.ts';
import { openPulls } from './views/wording.ts';

const MAX_NAMED = 10;
const MAX_EXPLAINED = 20;

function names(targets: TargetReport[]): string {
  const more = targets.length > MAX_NAMED ? ` and ${count(targets.length - MAX_NAMED, 'more', 'more')}` : '';
  return (
    targets
      .slice(0, MAX_NAMED)
      .map(({ id }) => oneLine(id, 100))
      .join(', ') + more
  );
}

function explained(targets: TargetReport[], paint: Paint): string[] {
  const lines = targets
    .slice(0, MAX_EXPLAINED)
    .flatMap(({ id, status, held, symptom, reason, log, patch, findings, record, evidence }) => {
      const why = printable(reason ?? symptom ?? '');
      const details = [
        why && indent(why, '    '),
        record && `    ${oneLine(record)}`,
        evidence && indent(printable(evidence), '    '),
        findings && indent(printable(findings), '    > '),
        log && paint('dim', `    log: ${oneLine(log)}`),
        patch && paint('dim', `    kept patch: ${oneLine(patch)}`),
      ];
      return [
        `  ${oneLine(id, 200)}  ${paint(STATUS_COLOURS[status], held ? 'held' : status)}`,
        ...details.flatMap((line) => line || []),
      ];
    });
  return targets.length > MAX_EXPLAINED
    ? [...lines, `  and ${count(targets.length - MAX_EXPLAINED, 'more', 'more')}`]
    : lines;
}

function findingLines({
  finding_count = 0,
  finding_count_before: before,
  findings_by_rule = [],
  targets,
}: RunReport): string[] {
  if (!before && !finding_count) return [];
  const rows = findings_by_rule.slice(0, MAX_NAMED).map((each) => ({ ...each, rule: oneLine(each.rule, 60) }));
  const width = Math.max(...rows.map(({ rule }) => rule.length));
  const digits = grouped(before ?? 0).length;
  const lines = rows.map(
    (each) => `${each.rule.padEnd(width)}  ${grouped(each.before).padStart(digits)} → ${grouped(each.count)}`,
  );
  const more = findings_by_rule.length - rows.length;
  return [
    `Findings${targets.some(({ pull_request }) => pull_request) ? ' on the base, which a merge lowers' : ''}: ${grouped(before ?? 0)} → ${grouped(finding_count)}`,
    ...[...lines, ...(more > 0 ? [`and ${count(more, 'more rule')}`] : [])].map((line) => indent(line)),
  ];
}

export function numberLines({ numbers = [] }: Pick<RunReport, 'numbers'>): string[] {
  const lines = numbers.map(({ start_to_end: whole, ...reading }) =>
    whole
      ? `From start to end: ${describeShift(whole)}; ${describeGoal({ ...reading, value: whole.after })}`
      : describeReading(reading),
  );
  return someOf(lines, MAX_NAMED);
}

function pullRequestLines(all: TargetReport[]): string[] {
  const lines = openPulls(all).map(({ url, targets }) => `  ${oneLine(url)}  ${count(targets, 'target')}`);
  return lines.length > 0 ? [`Waiting for review, in ${count(lines.length, 'pull request')}:`, ...lines] : [];
}

/** What was fixed, what needs a person and why, and what is left. */
export function closingSummary(report: RunReport, loopArgument: string, paint: Paint, stateFile?: string): string[] {
  const having = (...statuses: string[]): TargetReport[] =>
    report.targets.filter(({ status }) => statuses.includes(status));
  const fixed = having('resolved').filter(({ by_loop }) => by_loop);
  const untouched = having('resolved').filter(({ by_loop, by_person }) => !by_loop && !by_person);
  const forPerson = having('stuck', 'blocked');
  const left = having('open', 'waiting').filter(
    ({ status, pull_request, held }) => status === 'open' || !(pull_request ?? held),
  );
  const flags = stateFile ? ['--state-file', stateFile] : [];
  const cost = report.cost_usd > 0 ? `, $${report.cost_usd.toFixed(2)}` : '';

  const lines = [
    paint('bold', `${report.loop}: ${count(report.rounds, 'round')}, ${count(report.attempts, 'attempt')}${cost}`),
  ];
  lines.push(...findingLines(report), ...numberLines(report));
  if (fixed.length > 0) lines.push(`${paint('green', `Fixed ${fixed.length}`)}: ${names(fixed)}`);
  for (const { id, reason } of fixed) if (reason) lines.push(indent(`${oneLine(id, 100)}: ${oneLine(reason)}`));
  for (const { id, by_person } of having('resolved'))
    if (by_person) lines.push(`${paint('green', `Fixed by ${oneLine(by_person)}`)}: ${oneLine(id, 100)}`);
  if (untouched.length > 0) lines.push(`Resolved, but not by the loop, ${untouched.length}: ${names(untouched)}`);
  lines.push(...pullRequestLines(report.targets));
  const held = having('waiting').filter((target) => target.held);
  if (held[0]) {
    const forFirst = (command: string): string => commandLine(command, [loopArgument, held[0]?.id ?? ''], flags);
    lines.push(paint('yellow', `Held for approval, ${held.length}:`), ...explained(held, paint));
    lines.push(`To read one: ${forFirst('diff')}`, `To let it land: ${forFirst('approve')}`);
  }
  if (left.length > 0) lines.push(paint('yellow', `Still to do, ${left.length}:`), ...explained(left, paint));
  if (forPerson[0]) {
    lines.push(paint('red', `Needs a person, ${forPerson.length}:`), ...explained(forPerson, paint));
    // The example prefers a stuck target, since a blocked one may be blocked again at once.
    const { id } = having('stuck')[0] ?? forPerson[0];
    const reset = commandLine('reset', [loopArgument, id], flags);
    lines.push(`To have one tried again: ${reset}`);
  }
  if (report.left_out) {
    const { targets, needs_person } = report.left_out;
    const ofThose = needs_person > 0 ? `, and ${count(needs_person, 'of those needs', 'of those need')} a person` : '';
    lines.push(
      paint(
        'yellow',
        `This run covered ${count(report.targets.length, 'target')}. The loop has ${grouped(targets)} more${ofThose}.`,
      ),
    );
  }
  return [...lines, ...(report.warnings ?? []).map((text) => `${paint('yellow', 'Warning')}: ${printable(text)}`)];
}
