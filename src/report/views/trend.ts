import type { HistoryRow } from '../../state/journal/history.ts';
import { sumOf } from '../../sys/sum.ts';
import { count } from '../../sys/text/phrases.ts';
import { dollars, number, sampled } from './wording.ts';

/** Only these say which way the backlog is going now. */
const RECENT_ROWS = 10;
const BLOCKS = '▁▂▃▄▅▆▇█';

const MEASURES = ['targets', 'findings'] as const;

export type Measure = (typeof MEASURES)[number];

/** The count before the first run that knew it, and after each. */
function seriesOf(history: HistoryRow[], measure: Measure): number[] {
  const rows = history.filter((row) => row[`${measure}_after`] !== null);
  const start = rows[0]?.[`${measure}_before`];
  return [...(typeof start === 'number' ? [start] : []), ...rows.map((row) => row[`${measure}_after`] as number)];
}

/** The series that are worth a chart, with at most `points` each. Two points say no more than the trend's sentence. */
export function linesOf(history: HistoryRow[], points: number): { measure: Measure; counts: number[] }[] {
  return MEASURES.map((measure) => ({ measure, counts: sampled(seriesOf(history, measure), points) })).filter(
    ({ counts }) => counts.length > 2,
  );
}

export function totalCost(history: HistoryRow[]): number | undefined {
  const costs = history.flatMap(({ cost_usd }) => cost_usd ?? []);
  return costs.length > 0 ? sumOf(costs, Number) : undefined;
}

export const runCount = (history: HistoryRow[]): number => new Set(history.map(({ run }) => run)).size;

export interface Trend {
  direction: 'shrinking' | 'growing' | 'steady' | 'empty';
  text: string;
}

/** Whether the backlog is shrinking, by its findings if it has those. Undefined while no run has had a list. */
export function trendOf(history: HistoryRow[]): Trend | undefined {
  const recent = history.filter(({ targets_after }) => targets_after !== null).slice(-RECENT_ROWS);
  const series = MEASURES.flatMap((measure) => {
    const counts = seriesOf(recent, measure);
    return counts.length > 0 ? { measure, from: counts[0] as number, to: counts.at(-1) as number } : [];
  });
  const decisive = series.at(-1);
  if (!decisive) return undefined;

  const { from, to } = decisive;
  const direction = to === 0 ? 'empty' : to < from ? 'shrinking' : to > from ? 'growing' : 'steady';
  const changes = series.map((each) => `${number(each.from)} → ${number(each.to)} ${each.measure}`).join(' and ');
  const span = runCount(recent) === 1 ? 'in one run' : `over the last ${count(runCount(recent), 'run')}`;
  const cost = totalCost(history);
  const spent = cost === undefined ? '' : ` All runs have cost ${dollars(cost)}.`;
  return { direction, text: `The backlog is ${direction}: ${changes} ${span}.${spent}` };
}

/** A count above zero never gets the lowest block. */
export function sparkline(counts: number[]): string {
  const peak = Math.max(1, ...counts);
  return counts.map((amount) => BLOCKS[Math.ceil((amount / peak) * (BLOCKS.length - 1))]).join('');
}
