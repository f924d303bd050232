import { lastLines, oneLine } from '../../../sys/text/phrases.ts';
import type { FailureGroup, Fix, Need, Share } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import { RUN_COLUMNS, runCells, SHARE_COLUMNS, shareCells, timeAndCost } from '../figures.ts';
import { type FullReport, failureFacts, likeNeeds, number } from '../wording.ts';
import { chart } from './chart.ts';
import { type Content, html, type Markup } from './markup.ts';
import {
  badge,
  evidence,
  linkTo,
  listOf,
  paragraph,
  type Section,
  section,
  suggestions,
  table,
  targetLink,
} from './parts.ts';
import { targetsSection } from './targets.ts';

const CARDS: Budget = { items: 10, bytes: 300_000 };
const ROWS: Budget = { items: 20, bytes: 100_000 };
const CHIPS: Budget = { items: 40, bytes: 100_000 };
const LOG_LINES = 8;
const MAX_LIKE = 20;
const BELOW = 'the list of targets below';
const JSON_REPORT = 'create-loop report --json';

function need([each, ...others]: [Need, ...Need[]]): Markup {
  const log = each.log && { ...each.log, tail: lastLines(each.log.tail ?? '', LOG_LINES) };
  const named = others.slice(0, MAX_LIKE).map(({ target }, at) => [at > 0 && ', ', targetLink(target ?? '')]);
  const rest = others.length > MAX_LIKE && ` and ${number(others.length - MAX_LIKE)} more`;
  return html`
    <h3 class="need-title">${badge(each.kind)} ${each.target === null ? 'The run' : targetLink(each.target)}</h3>
    ${others.length > 0 && html`<p class="note">Likewise: ${named}${rest}</p>`}
    ${paragraph(each.why)}${evidence({ ...each, log })}${suggestions(each.commands)}`;
}

function chips(title: string, fixes: Omit<Fix, 'run'>[], tone: string): Section | false {
  const chip = ({ id, commit }: Omit<Fix, 'run'>): Markup =>
    html`${targetLink(id)}${commit && html` <small>${commit.slice(0, 7)}</small>`}`;
  return fixes.length > 0 && section(title, listOf(`chips ${tone}`, fixes, CHIPS, chip, BELOW), fixes.length);
}

function shares(what: string, list: Share[]): Section | false {
  const rows = list.slice(0, ROWS.items).map((share) => [oneLine(share.name, 100), ...shareCells(share)]);
  const rest =
    list.length > rows.length &&
    html`<p class="note">And ${number(list.length - rows.length)} more, in ${JSON_REPORT}.</p>`;
  return rows.length > 0 && section(`By ${what.toLowerCase()}`, [table([what, ...SHARE_COLUMNS], rows), rest]);
}

function failure(group: FailureGroup, most: number): Markup {
  const names = group.targets.slice(0, 3).map((id, at) => [at > 0 && ', ', targetLink(id)]);
  const symptom = oneLine(group.symptom, 300);
  return html`
    <p class="symptom">${linkTo({ words: symptom }, symptom)}</p>
    <svg class="${group.outcome === 'infra' ? 'wary' : 'bad'}" height="6" aria-hidden="true"><rect width="${Math.ceil((group.count / most) * 100)}%" height="6" rx="3"/></svg>
    <p class="note">${failureFacts(group)}: ${names}${group.targets.length > names.length && ', …'}</p>`;
}

function figures(list: [label: string, value: string, tone?: string][]): Markup {
  return html`<dl class="figures">${list.map(([label, value, tone]) => html`<div class="${tone}"><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** Without a list there are no counts, since zeros would look like success. */
export function tally({ run: { counts }, standing, fixed_earlier }: FullReport): Content {
  const figure = (label: string, amount: number, tone: string): [string, string, string] => [
    label,
    number(amount),
    amount > 0 ? tone : 'nil',
  ];
  const asKnown = standing?.is_last_known ? ', as last known' : '';
  return (
    standing &&
    figures([
      figure(`Need a person${asKnown}`, standing.needs_person, 'bad'),
      figure(`Still to do${asKnown}`, standing.to_do, 'busy'),
      figure('Fixed in this run', counts.fixed, 'good'),
      figure('Fixed in all', counts.fixed + fixed_earlier.length, 'good'),
    ])
  );
}

const RUN_NOTE = html`<p class="note">Add <code>--run ID</code> to <code>create-loop report</code> for the report of one.</p>`;

export function sections(report: FullReport): Section[] {
  const { run, needs_person, next, open_by_round, failures, targets, earlier_targets, warnings, earlier_runs } = report;
  const most = failures[0]?.count ?? 1;
  return [
    needs_person.length > 0 &&
      section('Needs a person', listOf('needs', likeNeeds(needs_person), CARDS, need, BELOW), needs_person.length),
    next.length > 0 && section('Next', suggestions(next)),
    run.kind !== 'repeat' && chips('Fixed by the loop', report.fixed, 'good'),
    chips('Fixed by earlier runs', report.fixed_earlier, 'good'),
    chips(
      'Resolved, but not by the loop',
      report.went_away.map((id) => ({ id })),
      '',
    ),
    open_by_round.length > 0 && section('Open targets by round', chart(open_by_round)),
    failures.length > 0 &&
      section(
        'Failures by symptom',
        listOf('failures card', failures, ROWS, (group) => failure(group, most), JSON_REPORT),
      ),
    targets.length + earlier_targets.length > 0 && targetsSection(report),
    warnings.length > 0 && section('Warnings', listOf('warnings card', warnings, ROWS, paragraph, JSON_REPORT)),
    shares('Rung', report.by_rung),
    shares('Rule', report.by_rule),
    section('Time and cost', figures(timeAndCost(report))),
    earlier_runs.length > 0 &&
      section('Earlier runs', [table(RUN_COLUMNS, earlier_runs.map(runCells)), RUN_NOTE], earlier_runs.length),
  ].filter((each) => each !== false);
}
