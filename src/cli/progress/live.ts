import { createLogUpdate } from 'log-update';
import { eventLine } from '../../report/event-lines.ts';
import type { Colour } from '../../report/paint.ts';
import { panelLines } from '../../report/panel.ts';
import type { JournalEntry, PassingEvent } from '../../state/journal/events.ts';
import type { RunState } from '../../state/journal/state.ts';
import { printable } from '../../sys/text/phrases.ts';
import type { Printer } from '../output.ts';
import type { Progress } from './plain.ts';

const FRAME_MS = 100;

/** Events that the panel shows, and that therefore get no line above it. */
const SHOWN_IN_PANEL = new Set(['run_started', 'attempt_started', 'step', 'budget']);

function getsLine(event: JournalEntry | PassingEvent): event is JournalEntry {
  if (event.type === 'attempt_finished') return [event, ...(event.each ?? [])].some(({ commit }) => commit);
  return 'at' in event && !SHOWN_IN_PANEL.has(event.type);
}

function colourOf(entry: JournalEntry): Colour {
  if (entry.type === 'attempt_finished') return 'green';
  if (entry.type === 'verdict') return entry.outcome === 'resolved' ? 'green' : 'yellow';
  return entry.type === 'status' && entry.status !== 'resolved' ? 'red' : 'dim';
}

/** Progress for a terminal: a panel that is redrawn in place, below the lines for important events. */
export function liveProgress({ stream, line: print, paint }: Printer): Progress {
  // The cursor is not hidden, since it could not be restored after kill -9.
  const draw = createLogUpdate(stream, { showCursor: true });
  const output = new Map<number, string>();
  const kept: string[] = [];
  let state: RunState | undefined;

  function printKept(): void {
    if (kept.length === 0) return;
    draw.clear();
    print(kept.splice(0).join('\n'));
  }

  const frames = setInterval(() => {
    printKept();
    const size = { columns: stream.columns || 80, rows: stream.rows || 24 };
    if (state) draw(panelLines({ state, output, now: Date.now(), ...size }, paint).join('\n'));
  }, FRAME_MS);

  return {
    onEvent(event, current) {
      state = current;
      if (event.type === 'attempt_finished') output.delete(event.attempt);
      if (event.type === 'output') output.set(event.attempt, event.line);
      else if (event.type === 'notice' && event.level === 'warning')
        kept.push(`${paint('yellow', 'warning:')} ${printable(event.text)}`);
      else if (getsLine(event)) {
        const line = eventLine(event, current);
        if (line) kept.push(paint(colourOf(event), line));
      }
    },
    close() {
      clearInterval(frames);
      printKept();
      draw.clear();
    },
  };
}
