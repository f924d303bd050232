import type { RoundCount } from '../../schema.ts';
import { peakOf } from '../figures.ts';
import { number, roundFacts, roundName, sampled } from '../wording.ts';
import { html, type Markup } from './markup.ts';

const MAX_BARS = 40;
const MAX_LABELS = 7;
const BAR_HEIGHT = 130;
const BASELINE = 154;

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

/** Stacked bars. Widths are percentages and there is no viewBox, so the text keeps its size on any screen. */
export function chart(all: RoundCount[]): Markup {
  const rounds = sampled(all, MAX_BARS);
  const peak = peakOf(rounds);
  const heightOf = (amount: number): number => amount && Math.max(2, Math.round((amount / peak) * BAR_HEIGHT));
  const labelStep = Math.ceil(rounds.length / MAX_LABELS);
  const width = Math.min(0.14, 0.7 / rounds.length);

  const bars = rounds.map((round, index) => {
    const centre = (index + 0.5) / rounds.length;
    const [open, forPerson] = [heightOf(round.open), heightOf(round.needs_person)];
    const top = BASELINE - open - forPerson;
    const bar = (tone: string, y: number, height: number): Markup =>
      html`<rect class="${tone}" x="${percent(centre - width / 2)}" y="${y}" width="${percent(width)}" height="${height}"/>`;
    const toLast = rounds.length - 1 - index;
    const isLabelled = toLast === 0 || (index % labelStep === 0 && toLast >= labelStep);
    return html`<g><title>${roundName(round)}: ${roundFacts(round)}</title>
      ${bar('busy', top, open)}${bar('bad', BASELINE - forPerson, forPerson)}
      ${
        isLabelled &&
        html`<text class="total" x="${percent(centre)}" y="${top - 7}">${number(round.open + round.needs_person)}</text>
        <text x="${percent(centre)}" y="${BASELINE + 19}">${round.round || 'Start'}</text>`
      }
    </g>`;
  });
  const description = sampled(all, 12).map((round) => `${roundName(round)}: ${roundFacts(round)}`);
  return html`<figure class="card">
    <svg width="100%" height="${BASELINE + 26}" role="img" aria-label="${description.join('; ')}">
      <line x2="100%" y1="${BASELINE}" y2="${BASELINE}"/>${bars}
    </svg>
    <figcaption><span class="key busy">Open or waiting</span><span class="key bad">Needs a person</span></figcaption>
  </figure>`;
}
