import truncate from 'cli-truncate';
import type { PassingEvent, TargetStatus } from '../journal/events.ts';
import type { RunState } from '../journal/state.ts';
import { formatDuration } from '../text/duration.ts';
import { count, oneLine } from '../text/phrases.ts';
import { findingsPhrase } from '../text/rule-counts.ts';
import { roundsLeftPhrase, unitOf } from './event-lines.ts';
import { type Paint, STATUS_COLOURS } from './paint.ts';

const MAX_ACTIVE_ROWS = 12;

export interface PanelState {
  state: RunState;
  doing?: PassingEvent & { type: 'doing' };
  /** The last line of output of each active attempt. */
  output: Map<number, string>;
  /** The current step and iteration of each active attempt. */
  steps: Map<number, string>;
  now: number;
  columns: number;
  rows: number;
}

const seconds = (ms: number): string => formatDuration(Math.max(0, Math.round(ms / 1000)) * 1000);

function heading({ state, doing, now }: PanelState, paint: Paint): string {
  const task = doing?.until ? `${doing.text} in ${seconds(doing.until - now)}` : doing?.text;
  return [
    paint('bold', state.opening?.loop ?? ''),
    state.round.number > 0 && `${unitOf(state)} ${state.round.number} (${roundsLeftPhrase(state.roundsLeft)})`,
    state.activity === 'running' ? task && paint('dim', task) : paint('yellow', state.activity),
    state.costUsd > 0 && `$${state.costUsd.toFixed(2)}`,
  ]
    .filter(Boolean)
    .join('  ');
}

function bar({ state, columns }: PanelState, paint: Paint): string {
  const isRepeat = unitOf(state) === 'iteration';
  const done = isRepeat ? state.counts.resolved : state.round.worked.size;
  const size = isRepeat ? state.round.number + (state.roundsLeft ?? 0) : state.round.size;
  const width = Math.max(5, Math.min(40, columns - 16));
  const filled = size === 0 ? 0 : Math.round((width * Math.min(done, size)) / size);
  return `${paint('green', '█'.repeat(filled))}${paint('dim', '░'.repeat(width - filled))} ${done}/${size}`;
}

function statusCounts({ state }: PanelState, paint: Paint): string {
  if (unitOf(state) === 'iteration') return '';
  return (Object.entries(state.counts) as [TargetStatus, number][])
    .flatMap(([status, amount]) => (amount > 0 ? paint(STATUS_COLOURS[status], `${amount} ${status}`) : []))
    .join('  ');
}

function activeRows({ state, output, steps, now, columns, rows }: PanelState, paint: Paint): string[] {
  const room = Math.max(1, Math.min(MAX_ACTIVE_ROWS, rows - 7));
  const shown = [...state.active.values()].slice(0, room).map(({ id, targets, serial, startedAt }) => {
    const name = truncate(
      targets.length > 1 ? count(targets.length, 'target') : oneLine(id, 500),
      Math.max(8, Math.floor(columns / 3)),
      { position: 'start' },
    );
    const step = steps.get(serial);
    return `${seconds(now - startedAt).padStart(7)}  ${name}  ${step ? `${paint('cyan', step)}  ` : ''}${paint('dim', oneLine(output.get(serial) ?? ''))}`;
  });
  return state.active.size > room ? [...shown, paint('dim', `         and ${state.active.size - room} more`)] : shown;
}

/** The live panel. No line is as wide as the terminal, so none wraps. */
export function panelLines(panel: PanelState, paint: Paint): string[] {
  const lines = [
    heading(panel, paint),
    bar(panel, paint),
    statusCounts(panel, paint),
    panel.state.findings ? findingsPhrase(panel.state.findings.now) : '',
    ...activeRows(panel, paint),
  ];
  return lines.filter(Boolean).map((line) => truncate(line, Math.max(1, panel.columns - 1)));
}
