import { figure } from '../../../state/numbers.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import type { NumberHistory } from '../../schema.ts';
import { lastTries, numberFacts, tryFacts } from '../numbers.ts';
import type { Content, Markup } from './markup.ts';
import { html } from './markup.ts';

const MAX_TRIES = 60;
const MAX_LABELS = 8;
const [TOP, BOTTOM] = [22, 172];
const TONES = { kept: 'good', held: 'wary', dropped: 'bad' };

/** A point for each try, with its interval, beside a line for the value that it had to beat. The axis does not start at zero. */
function chart(number: NumberHistory): Content {
  const { goal } = number;
  const tries = lastTries(number, MAX_TRIES);
  const shifts = tries.flatMap(({ shift }) => shift ?? []);
  const start = shifts[0]?.before;
  if (start === undefined) return undefined;
  const values = shifts.flatMap(({ before, after, interval = [] }) => [
    before,
    after,
    ...interval.map((by) => before + by),
  ]);
  const [low, high] = [Math.min(...values, goal ?? start), Math.max(...values, goal ?? start)];
  const y = (value: number): number => Math.round(BOTTOM - ((value - low) / (high - low) || 0) * (BOTTOM - TOP));
  const x = (place: number): string => `${(((place + 0.5) / (tries.length + 1)) * 100).toFixed(2)}%`;
  const step = Math.ceil(tries.length / MAX_LABELS);
  const label = (place: number, value: number): Markup =>
    html`<text class="total" x="${x(place)}" y="${y(value) - 10}">${figure(value)}</text>`;
  const lastKept = tries.findLast(({ fate }) => fate === 'kept');

  let best = start;
  const points = tries.map((each, index) => {
    const { fate, shift, serial } = each;
    const [place, before] = [index + 1, best];
    if (fate === 'kept' && shift) best = shift.after;
    const [from, to] = shift?.interval?.map((by) => y(shift.before + by)) ?? [];
    return html`<line class="best" x1="${x(place - 1)}" x2="${x(place)}" y1="${y(before)}" y2="${y(best)}"/>
      <g class="try ${TONES[fate]}"><title>${oneLine(tryFacts(each), 300)}</title>
        ${from !== undefined && html`<line x1="${x(place)}" x2="${x(place)}" y1="${from}" y2="${to}"/>`}
        ${shift ? html`<circle cx="${x(place)}" cy="${y(shift.after)}" r="4.5"/>` : html`<text x="${x(place)}" y="${y(before) + 5}">✕</text>`}
      </g>
      ${each === lastKept && label(place, best)}
      ${place % step === 0 && html`<text x="${x(place)}" y="${BOTTOM + 24}">${serial}</text>`}`;
  });
  const keys = Object.entries(TONES).filter(([fate]) => tries.some((each) => each.fate === fate));
  return html`<svg width="100%" height="${BOTTOM + 30}" role="img" aria-label="${oneLine(tries.map(tryFacts).join('; '), 2000)}">
      ${goal !== undefined && html`<line class="goal" x2="100%" y1="${y(goal)}" y2="${y(goal)}"/><text class="goal" y="${y(goal) - 5}">goal ${figure(goal)}</text>`}
      ${label(0, start)}<text x="${x(0)}" y="${BOTTOM + 24}">Start</text>${points}
    </svg>
    <figcaption>
      ${keys.map(([fate, tone]) => html`<span class="key ${tone}">${fate}</span>`)}
      ${shifts.length < tries.length && html`<span>✕ not measured</span>`}
    </figcaption>`;
}

export const numberCard = (number: NumberHistory): Markup =>
  html`<figure class="number card"><p><b>${oneLine(number.name, 200)}</b> ${numberFacts(number)}</p>${chart(number)}</figure>`;
