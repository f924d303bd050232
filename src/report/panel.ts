import truncate from 'cli-truncate';
import type { TargetStatus } from '../state/journal/events.ts';
import { countsOf, queueOf, timeSplitOf } from '../state/journal/progress.ts';
import type { RunState } from '../state/journal/state.ts';
import type { StartedAttempt } from '../state/journal/work-state.ts';
import { describeReading } from '../state/numbers.ts';
import { formatDuration } from '../sys/text/duration.ts';
import { count, grouped, oneLine, someOf } from '../sys/text/phrases.ts';
import { findingsPhrase } from '../sys/text/rule-counts.ts';
import { placePhrase, roundsLeftPhrase, unitOf } from './event-lines.ts';
import { type Paint, STATUS_COLOURS } from './paint.ts';
import { hasLanded, roundTimeLeft, timeParts } from './progress.ts';

const MAX_ACTIVE_ROWS = 12;
const MAX_NUMBERS = 3;
const MINUTE_MS = 60_000;

export interface Summary {
  state: RunState;
  now: number;
  columns: number;
  /** For a run that is not going: how it ended. */
  ended?: string;
}

export interface PanelState extends Summary {
  /** The last line of output of each active attempt. */
  output: Map<number, string>;
  rows: number;
}

export const seconds = (ms: number): string => formatDuration(Math.max(0, Math.round(ms / 1000)) * 1000);

export const placeOf = ({ hasRungs }: RunState, { rung, step }: StartedAttempt): string =>
  placePhrase(hasRungs ? rung + 1 : undefined, step);

function heading({ state, now, ended }: Summary, paint: Paint): string {
  const { doing, activity } = state;
  const task = doing?.until ? `${doing.text} in ${seconds(doing.until - now)}` : doing?.text;
  const round = `${unitOf(state)} ${state.round.number}${ended ? '' : ` (${roundsLeftPhrase(state.roundsLeft)})`}`;
  return [
    paint('bold', state.opening?.loop ?? ''),
    state.round.number > 0 && round,
    !ended && (activity === 'running' ? task && paint('dim', task) : paint('yellow', activity)),
    state.costUsd > 0 && `$${state.costUsd.toFixed(2)}`,
  ]
    .filter(Boolean)
    .join('  ');
}

function estimate({ state, now }: Summary): string {
  const ms = unitOf(state) === 'round' ? roundTimeLeft(state, now) : undefined;
  if (ms === undefined) return '';
  return `  about ${seconds(ms > 2 * MINUTE_MS ? Math.round(ms / MINUTE_MS) * MINUTE_MS : ms)} left in this round`;
}

function bar(summary: Summary, paint: Paint): string {
  const { state, columns } = summary;
  const isRepeat = unitOf(state) === 'iteration';
  const done = isRepeat ? state.counts.resolved : state.round.worked.size;
  const size = isRepeat ? state.round.number + (state.roundsLeft ?? 0) : state.round.size;
  const width = Math.max(5, Math.min(40, columns - 50));
  const filled = size === 0 ? 0 : Math.round((width * Math.min(done, size)) / size);
  return `${paint('green', '█'.repeat(filled))}${paint('dim', '░'.repeat(width - filled))} ${done}/${size}${estimate(summary)}`;
}

function statusCounts({ state, ended }: Summary, paint: Paint): string {
  if (unitOf(state) === 'iteration') return '';
  const { fixed, went_away, open, waiting, stuck, blocked } = countsOf(state);
  const held = [...state.held].filter((id) => !hasLanded(state, id)).length;
  const figure = (amount: number, label: string, status: TargetStatus): string | false =>
    amount > 0 && paint(STATUS_COLOURS[status], `${grouped(amount)} ${label}`);
  const queued = queueOf(state).length;
  return [
    figure(fixed, state.opening?.is_whole ? 'done' : 'fixed', 'resolved'),
    figure(went_away, 'resolved elsewhere', 'resolved'),
    figure(open, 'open', 'open'),
    figure(held, 'held', 'waiting'),
    figure(waiting - held, 'waiting', 'waiting'),
    figure(stuck, 'stuck', 'stuck'),
    figure(blocked, 'blocked', 'blocked'),
    state.commits.size > 0 && count(state.commits.size, 'commit'),
    queued > 0 && `${count(queued, 'change')} ${ended ? 'left in the queue' : 'queued'}`,
  ]
    .filter(Boolean)
    .join('  ');
}

function timeLine({ state, now, ended }: Summary, paint: Paint): string {
  const parts = timeParts(timeSplitOf(state, ended ? undefined : now)).filter(([, ms]) => ms >= 1000);
  // With one part there is no split to show.
  return parts.length > 1 ? paint('dim', parts.map(([task, ms]) => `${task} ${seconds(ms)}`).join('  ')) : '';
}

/** How the run stands as a whole. */
export function summaryLines(summary: Summary, paint: Paint): string[] {
  const { state, ended } = summary;
  return [
    heading(summary, paint),
    ended ?? bar(summary, paint),
    statusCounts(summary, paint),
    state.findings ? findingsPhrase(state.findings.now) : '',
    someOf(state.numbers.map(describeReading), MAX_NUMBERS).join('  '),
    timeLine(summary, paint),
  ].filter(Boolean);
}

function activeRows({ state, output, now, columns, rows }: PanelState, paint: Paint): string[] {
  const room = Math.max(1, Math.min(MAX_ACTIVE_ROWS, rows - 8));
  const shown = [...state.active.values()].slice(0, room).map((attempt) => {
    const { id, targets, serial, startedAt } = attempt;
    const name = truncate(
      targets.length > 1 ? count(targets.length, 'target') : oneLine(id, 500),
      Math.max(8, Math.floor(columns / 3)),
      { position: 'start' },
    );
    const place = placeOf(state, attempt);
    return `${seconds(now - startedAt).padStart(7)}  ${name}  ${place ? `${paint('cyan', place)}  ` : ''}${paint('dim', oneLine(output.get(serial) ?? ''))}`;
  });
  return state.active.size > room ? [...shown, paint('dim', `         and ${state.active.size - room} more`)] : shown;
}

/** The live panel. No line is as wide as the terminal, so none wraps. */
export function panelLines(panel: PanelState, paint: Paint): string[] {
  const lines = [...summaryLines(panel, paint), ...activeRows(panel, paint)];
  return lines.map((line) => truncate(line, Math.max(1, panel.columns - 1)));
}
