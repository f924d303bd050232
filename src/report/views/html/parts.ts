import { count, oneLine } from '../../../sys/text/phrases.ts';
import type { Need, Suggestion } from '../../schema.ts';
import { type Budget, renderWithinBudget } from '../budget.ts';
import { clipped, logLabel, number, splitDiff } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';

const TONES: Record<string, string> = {
  fixed: 'good',
  done: 'good',
  finished: 'good',
  'fixed by hand': 'good',
  landed: 'good',
  progressed: 'good',
  held: 'wary',
  'half migrated': 'wary',
  'needs a person': 'bad',
  'in review': 'busy',
  refused: 'bad',
  open: 'busy',
  running: 'busy',
  waiting: 'wary',
  paused: 'wary',
  outage: 'wary',
  blocked: 'wary',
  stuck: 'bad',
  failed: 'bad',
  halted: 'bad',
  'cut short': 'bad',
};

export const badge = (label: string): Markup => html`<span class="badge ${TONES[label]}">${label}</span>`;

/** An id, a path or a symptom. */
export const literal = (text: string): Markup => html`<code>${oneLine(text, 300)}</code>`;

export const paragraph = (text: string): Markup => html`<p class="said">${clipped(text, 4000)}</p>`;

/** A link to the rows that the page's script finds for this filter. */
export function linkTo(filter: { id: string } | { words: string } | { status: string }, content: Content): Markup {
  return html`<a href="#${new URLSearchParams(filter).toString()}">${content}</a>`;
}

export const targetLink = (id: string): Markup => linkTo({ id: oneLine(id, 300) }, literal(id));

/** Only an address that GitHub could have given becomes a link. */
export const pullLink = (url: string, text = url): Markup =>
  /^https?:\/\/[\w.:/-]+$/.test(url) ? html`<a href="${url}" rel="noreferrer">${text}</a>` : literal(url);

const DIFF_TONES: Record<string, string> = { '+': 'good', '-': 'bad', '=': 'file' };

function diffLines(lines: string[]): Markup {
  const painted = lines.map((line) => {
    const tone = DIFF_TONES[line[0] ?? ''];
    return tone ? html`<span class="${tone}">${`${line}\n`}</span>` : `${line}\n`;
  });
  return html`<pre class="diff">${painted}</pre>`;
}

export const folded = (summary: string, content: Content): Markup =>
  html`<details><summary>${summary}</summary><div class="folded">${content}</div></details>`;

function diffBlock(diff: string): Content {
  const [shown, rest] = splitDiff(diff);
  return [diffLines(shown), rest.length > 0 && folded(count(rest.length, 'more line'), diffLines(rest))];
}

export function table(columns: string[], rows: Content[][]): Markup {
  const cells = (row: Content[]): Content => row.map((cell, at) => html`<td data-label="${columns[at]}">${cell}</td>`);
  return html`<div class="card"><table>
    <thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
  </table></div>`;
}

export const moreNote = (amount: number, where: string): Content =>
  amount > 0 && html`<p class="note">And ${number(amount)} more, in ${where}.</p>`;

/** A list of as many `items` as fit the budget, with a note on where to find the rest. A group counts as its members. */
export function listOf<Item>(
  kind: string,
  items: Item[],
  budget: Budget,
  render: (item: Item) => Markup,
  restIn: string,
): Markup {
  const { pieces, leftOut } = renderWithinBudget(budget, items, render);
  return html`<ul class="${kind}">${pieces.map((piece) => html`<li>${piece}</li>`)}</ul>
    ${moreNote(leftOut.flat().length, restIn)}`;
}

export function suggestions(list: Suggestion[]): Content {
  return list.map(
    ({ purpose, command }) => html`<div class="command"><span>${purpose}</span><code>${command}</code></div>`,
  );
}

/** An attempt's diagnosis, change and log. */
export function evidence({
  findings,
  patch,
  log,
  change,
}: Pick<Need, 'findings' | 'patch' | 'log' | 'change'>): Content {
  return [
    findings && html`<div class="findings"><b>Diagnosis</b>${paragraph(findings)}</div>`,
    change?.diff && diffBlock(change.diff),
    log?.tail && html`<pre>${log.tail}</pre>`,
    log && html`<p class="note">${logLabel(log)}: ${literal(log.path)}</p>`,
    patch && html`<p class="note">Kept patch: ${literal(patch)}</p>`,
  ];
}
