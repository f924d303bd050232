import { oneLine } from '../../../text/phrases.ts';
import type { Need, Suggestion } from '../../schema.ts';
import { type Budget, renderWithinBudget } from '../budget.ts';
import { clipped, logLabel, number } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';

const TONES: Record<string, string> = {
  fixed: 'good',
  done: 'good',
  finished: 'good',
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

export function section(title: string, content: Content, amount?: number): Markup {
  return html`<section><h2>${title}${amount !== undefined && html` <small>${number(amount)}</small>`}</h2>${content}</section>`;
}

/** A list of as many `items` as fit the budget, with a note on where to find the rest. */
export function listOf<Item>(
  kind: string,
  items: Item[],
  budget: Budget,
  render: (item: Item) => Markup,
  restIn: string,
): Markup {
  const { pieces, leftOut } = renderWithinBudget(budget, items, render);
  return html`<ul class="${kind}">${pieces.map((piece) => html`<li>${piece}</li>`)}</ul>
    ${leftOut > 0 && html`<p class="note">And ${number(leftOut)} more, in ${restIn}.</p>`}`;
}

export function suggestions(list: Suggestion[]): Content {
  return list.map(
    ({ purpose, command }) => html`<div class="command"><span>${purpose}</span><code>${command}</code></div>`,
  );
}

/** An attempt's findings, patch and log. */
export function evidence({ findings, patch, log }: Pick<Need, 'findings' | 'patch' | 'log'>): Content {
  return [
    findings && html`<div class="findings"><b>ListSummary</b>${paragraph(findings)}</div>`,
    log?.tail && html`<pre>${log.tail}</pre>`,
    log && html`<p class="note">${logLabel(log)}: ${literal(log.path)}</p>`,
    patch && html`<p class="note">Kept patch: ${literal(patch)}</p>`,
  ];
}
