import { formatDuration } from '../../sys/text/duration.ts';
import { timeParts } from '../progress.ts';
import type { RoundCount, RunSummary, Share } from '../schema.ts';
import { runCount, totalCost } from './trend.ts';
import { dollars, type FullReport, formatTime, number, stateOf } from './wording.ts';

export type Figure = [label: string, value: string];

/** The time and cost figures. One that was not measured is left out, not shown as zero. */
export function timeAndCost({ run, history }: FullReport): Figure[] {
  const { cost_usd, attempts, input_tokens, output_tokens, counts } = run;
  const inAll = totalCost(history);
  const figures: (Figure | false)[] = [
    cost_usd !== null && ['Cost', dollars(cost_usd)],
    cost_usd === null && attempts > 0 && ['Cost', 'not reported'],
    cost_usd !== null && counts.fixed > 0 && run.kind === 'work' && ['Cost per fix', dollars(cost_usd / counts.fixed)],
    inAll !== undefined && runCount(history) > 1 && ['Cost of all runs', dollars(inAll)],
    ['Time', formatDuration(run.duration_ms)],
    ...timeParts(run.time_split).map(([task, ms]): Figure => [`Time in ${task}`, formatDuration(ms)]),
    [run.kind === 'repeat' ? 'Iterations' : 'Rounds', number(run.rounds)],
    ['Attempts', number(attempts)],
    input_tokens > 0 && ['Tokens in', number(input_tokens)],
    output_tokens > 0 && ['Tokens out', number(output_tokens)],
  ];
  return figures.filter((figure) => figure !== false);
}

export const SHARE_COLUMNS = ['Tried', 'Helped', 'Yield', 'Time', 'Cost'];

/** A row under `SHARE_COLUMNS`. */
export function shareCells({ tried, helped, duration_ms, cost_usd }: Share): string[] {
  const share = tried > 0 ? `${Math.round((helped / tried) * 100)}%` : '–';
  return [
    number(tried),
    number(helped),
    share,
    formatDuration(duration_ms),
    cost_usd === null ? '–' : dollars(cost_usd),
  ];
}

export const RUN_COLUMNS = ['Run', 'Started', 'Ended', 'Attempts', 'Fixed', 'For a person', 'Time', 'Cost'];

/** A row under `RUN_COLUMNS`. */
export function runCells(run: RunSummary): string[] {
  return [
    run.id,
    formatTime(run.started_at),
    stateOf(run) + (run.kind === 'diagnostic' ? ', diagnostic' : ''),
    number(run.attempts),
    number(run.counts.fixed),
    number(run.counts.stuck + run.counts.blocked),
    formatDuration(run.duration_ms),
    run.cost_usd === null ? '–' : dollars(run.cost_usd),
  ];
}

/** The height of a chart of these rounds. */
export function peakOf(rounds: RoundCount[]): number {
  return Math.max(1, ...rounds.map(({ open, needs_person }) => open + needs_person));
}

/** A round's two bars as text. A count above zero gets at least one character. */
export function textBars({ open, needs_person }: RoundCount, peak: number, width: number): [string, string] {
  const bar = (block: string, amount: number): string =>
    block.repeat(amount === 0 ? 0 : Math.max(1, Math.floor((amount / peak) * width)));
  return [bar('█', open), bar('░', needs_person)];
}
