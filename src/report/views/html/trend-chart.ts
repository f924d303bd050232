import type { HistoryRow } from '../../../state/journal/history.ts';
import { linesOf, type Measure, trendOf } from '../trend.ts';
import { number, sampled } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';

const MAX_POINTS = 120;
const TONES = { shrinking: 'good', empty: 'good', steady: 'nil', growing: 'bad' };

/** A line from zero, stretched to its box. Its figures are text beside it, so they keep their size on any screen. */
function line(measure: Measure, counts: number[]): Markup {
  const peak = Math.max(1, ...counts);
  const points = counts
    .map((amount, at) => `${((at / (counts.length - 1)) * 100).toFixed(1)},${(100 - (amount / peak) * 100).toFixed(1)}`)
    .join(' ');
  return html`<figure>
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${measure} across runs: ${sampled(counts, 12).join(', ')}">
      <polygon points="0,100 ${points} 100,100"/><polyline points="${points}"/>
    </svg>
    <figcaption><b>${number(counts[0] ?? 0)}</b><span>${measure}</span><b>${number(counts.at(-1) ?? 0)}</b></figcaption>
  </figure>`;
}

export function trendCard(history: HistoryRow[]): Content {
  const trend = trendOf(history);
  const lines = linesOf(history, MAX_POINTS).map(({ measure, counts }) => line(measure, counts));
  return trend && html`<div class="trend card ${TONES[trend.direction]}"><p>${trend.text}</p>${lines}</div>`;
}
