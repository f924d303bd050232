import { lastLines, oneLine } from '../../../text/phrases.ts';
import type { FailureGroup, Fix, Need } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import { RUN_COLUMNS, runCells, timeAndCost } from '../figures.ts';
import { type FullReport, failureFacts, number } from '../wording.ts';
import { chart } from './chart.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, evidence, listOf, literal, paragraph, section, suggestions } from './parts.ts';
import { targetsSection } from './targets.ts';

const CARDS: Budget = { items: 10, bytes: 300_000 };
const ROWS: Budget = { items: 20, bytes: 100_000 };
const CHIPS: Budget = { items: 40, bytes: 100_000 };
const LOG_LINES = 8;
const BELOW = 'the list of targets below';
const JSON_REPORT = 'create-loop report --json';

function need(each: Need): Markup {
  const log = each.log && { ...each.log, tail: lastLines(each.log.tail ?? '', LOG_LINES) };
  return html`
    <h3 class="need-title">${badge(each.kind)} ${each.target === null ? 'The run' : literal(each.target)}</h3>
    ${paragraph(each.why)}${evidence({ ...each, log })}${suggestions(each.commands)}`;
}

function chips(title: string, fixes: Omit<Fix, 'run'>[], tone: string, restIn: string): Content {
  const chip = ({ id, commit }: Omit<Fix, 'run'>): Markup =>
    html`${literal(id)}${commit && html` <small>${commit.slice(0, 7)}</small>`}`;
  return fixes.length > 0 && section(title, listOf(`chips ${tone}`, fixes, CHIPS, chip, restIn), fixes.length);
}

function failure(group: FailureGroup, most: number): Markup {
  const names = group.targets.slice(0, 3).map((id) => oneLine(id, 80));
  return html`
    <p class="symptom">${oneLine(group.symptom, 300)}</p>
    <svg class="${group.outcome === 'infra' ? 'wary' : 'bad'}" height="6" aria-hidden="true"><rect width="${Math.ceil((group.count / most) * 100)}%" height="6" rx="3"/></svg>
    <p class="note">${failureFacts(group)}: ${names.join(', ')}${group.targets.length > names.length && ', …'}</p>`;
}

function figures(list: [label: string, value: string, tone?: string][]): Markup {
  return html`<dl class="figures">${list.map(([label, value, tone]) => html`<div class="${tone}"><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function tally({ run: { counts, kind }, targets }: FullReport): Content {
  const figure = (label: string, amount: number, tone: string): [string, string, string] => [
    label,
    number(amount),
    amount > 0 ? tone : 'nil',
  ];
  // With no targets the counts are left out, since zeros would look like success when discovery has failed.
  return (
    kind !== 'repeat' &&
    targets.length > 0 &&
    figures([
      figure('Need a person', counts.stuck + counts.blocked, 'bad'),
      figure('Fixed in this run', counts.fixed, 'good'),
      figure('Resolved elsewhere', counts.went_away, ''),
      figure('Still to do', counts.open + counts.waiting, 'busy'),
    ])
  );
}

function earlierRuns({ earlier_runs }: FullReport): Markup {
  const rows = earlier_runs.map(
    (run) =>
      html`<tr>${runCells(run).map((cell, column) => html`<td data-label="${RUN_COLUMNS[column]}">${cell}</td>`)}</tr>`,
  );
  return html`<div class="card"><table>
    <thead><tr>${RUN_COLUMNS.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead><tbody>${rows}</tbody>
  </table></div><p class="note">Add <code>--run ID</code> to <code>create-loop report</code> for the report of one.</p>`;
}

export function sections(report: FullReport): Content {
  const { run, needs_person, next, open_by_round, failures, targets, warnings, earlier_runs } = report;
  const most = failures[0]?.count ?? 1;
  return [
    needs_person.length > 0 &&
      section('Needs a person', listOf('needs', needs_person, CARDS, need, BELOW), needs_person.length),
    next.length > 0 && section('Next', suggestions(next)),
    run.kind !== 'repeat' && chips('Fixed by the loop', report.fixed, 'good', BELOW),
    chips('Fixed by earlier runs', report.fixed_earlier, 'good', JSON_REPORT),
    chips(
      'Resolved, but not by the loop',
      report.went_away.map((id) => ({ id })),
      '',
      BELOW,
    ),
    open_by_round.length > 0 && section('Open targets by round', chart(open_by_round)),
    failures.length > 0 &&
      section(
        'Failures by symptom',
        listOf('failures card', failures, ROWS, (group) => failure(group, most), JSON_REPORT),
      ),
    targets.length > 0 && targetsSection(report),
    warnings.length > 0 && section('Warnings', listOf('warnings card', warnings, ROWS, paragraph, JSON_REPORT)),
    section('Time and cost', figures(timeAndCost(report))),
    earlier_runs.length > 0 && section('Earlier runs', earlierRuns(report), earlier_runs.length),
  ];
}
