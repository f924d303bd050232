import { count, lastLines, oneLine } from '../../../sys/text/phrases.ts';
import type { FailureGroup, Need, RepositoryRow } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import type { BlockPrinters, Name } from '../outline.ts';
import { figuresOf, REPOSITORY_COLUMNS, statesOf } from '../repositories.ts';
import { failureFacts, number, type OpenPull } from '../wording.ts';
import { chart } from './chart.ts';
import { type Content, html, type Markup } from './markup.ts';
import { numberCard } from './number-chart.ts';
import {
  badge,
  evidence,
  folded,
  linkTo,
  listOf,
  literal,
  moreNote,
  paragraph,
  pullLink,
  suggestions,
  table,
  targetLink,
} from './parts.ts';
import { targetRows } from './targets.ts';
import { trendCard } from './trend-chart.ts';

const CARDS: Budget = { items: 10, bytes: 500_000 };
const ROWS: Budget = { items: 20, bytes: 100_000 };
const CHIPS: Budget = { items: 40, bytes: 100_000 };
const LOG_LINES = 8;
const MAX_LIKE = 20;
const MAX_GIST = 160;
const BELOW = 'the list of targets below';
const JSON_REPORT = 'create-loop report --json';

/** A card shows what, why and one command, so that several fit on the first screen. The rest is folded. */
function need([each, ...others]: [Need, ...Need[]]): Markup {
  const log = each.log && { ...each.log, tail: lastLines(each.log.tail ?? '', LOG_LINES) };
  const named = others.slice(0, MAX_LIKE).map(({ target }, at) => [at > 0 && ', ', targetLink(target ?? '')]);
  const rest = others.length > MAX_LIKE && ` and ${number(others.length - MAX_LIKE)} more`;
  const gist = oneLine(each.why, MAX_GIST);
  const [first, more] = [each.commands.slice(0, 1), each.commands.slice(1)];
  const andOthers = others.length > 0 && html` <small>and ${count(others.length, 'other')}</small>`;
  const run = each.repository ? literal(each.repository) : 'The run';
  const title = html`<h3 class="need-title">${badge(each.kind)} ${each.target === null ? run : targetLink(each.target)}${andOthers}</h3>`;
  if (each.target === null) return html`${title}${paragraph(each.why)}${suggestions(each.commands)}`;
  const likewise = others.length > 0 && html`<p class="note">Likewise: ${named}${rest}</p>`;
  const details = [gist !== each.why && paragraph(each.why), likewise, evidence({ ...each, log }), suggestions(more)];
  return html`${title}<p>${gist}</p>${suggestions(first)}${folded('Details and more commands', details)}`;
}

const chip = ({ id, note }: Name): Markup =>
  html`${targetLink(id)}${note && html` <small>${oneLine(note, 60)}</small>`}`;

const pull = ({ url, targets }: OpenPull): Markup => html`${pullLink(url)} <small>${count(targets, 'target')}</small>`;

function failure(group: FailureGroup, most: number): Markup {
  const names = group.targets.slice(0, 3).map((id, at) => [at > 0 && ', ', targetLink(id)]);
  const symptom = oneLine(group.symptom, 300);
  // No target's text has the `…` that stands for an id.
  const [words = ''] = symptom.split('…').sort((a, b) => b.length - a.length);
  return html`
    <p class="symptom">${linkTo({ words }, symptom)}</p>
    <svg class="${group.outcome === 'infra' ? 'wary' : 'bad'}" height="6" aria-hidden="true"><rect width="${Math.ceil((group.count / most) * 100)}%" height="6" rx="3"/></svg>
    <p class="note">${failureFacts(group)}: ${names}${group.targets.length > names.length && ', …'}</p>`;
}

/** Its name leads to its targets. */
function repositoryCells(row: RepositoryRow): Content[] {
  const name = oneLine(row.name, 300);
  const pulls = row.pull_requests.map((url) => [' ', pullLink(url, `#${url.slice(url.lastIndexOf('/') + 1)}`)]);
  return [
    linkTo({ words: `${name}:` }, name),
    html`<span>${statesOf(row).map((state) => [badge(state), ' '])}${pulls}</span>`,
    ...figuresOf(row),
  ];
}

export const PRINTERS: BlockPrinters<Content> = {
  text: ({ text, isNote }) => html`<p class="${isNote ? 'note' : 'headline'}">${text}</p>`,
  needs: ({ groups }) => listOf('needs', groups, CARDS, need, BELOW),
  commands: ({ commands }) => suggestions(commands),
  pulls: ({ pulls }) => listOf('pulls card', pulls, ROWS, pull, BELOW),
  trend: ({ history }) => trendCard(history),
  numbers: ({ numbers }) => listOf('numbers', numbers, CARDS, numberCard, JSON_REPORT),
  figures: ({ figures }) =>
    html`<dl class="figures">${figures.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`,
  names: ({ names }) => listOf('chips', names, CHIPS, chip, BELOW),
  warnings: ({ warnings }) => listOf('warnings card', warnings, ROWS, paragraph, JSON_REPORT),
  rounds: ({ rounds }) => chart(rounds),
  failures: ({ failures }) =>
    listOf('failures card', failures, ROWS, (group) => failure(group, failures[0]?.count ?? 1), JSON_REPORT),
  targets: ({ report }) => targetRows(report),
  repositories: ({ rows }) =>
    html`<div class="repositories">${table(REPOSITORY_COLUMNS, rows.map(repositoryCells))}</div>`,
  table({ columns, rows }) {
    const shown = rows.slice(0, ROWS.items).map((cells) => cells.map((cell) => oneLine(cell, 100)));
    return [table(columns, shown), moreNote(rows.length - shown.length, JSON_REPORT)];
  },
};
