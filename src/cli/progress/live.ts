import { createLogUpdate } from 'log-update';
import type { JournalEntry } from '../../journal/events.ts';
import type { RunState } from '../../journal/state.ts';
import { eventLine } from '../../report/event-lines.ts';
import type { Colour } from '../../report/paint.ts';
import { type PanelState, panelLines } from '../../report/panel.ts';
import { printable } from '../../text/phrases.ts';
import type { Printer } from '../output.ts';
import type { Progress } from './plain.ts';

const FRAME_MS = 100;

/** Events that the panel shows, and that therefore get no line above it. */
const SHOWN_IN_PANEL = new Set(['run_started', 'attempt_started', 'step', 'budget']);

function colourOf(entry: JournalEntry): Colour {
  if (entry.type === 'verdict') return entry.outcome === 'resolved' ? 'green' : 'yellow';
  return entry.type === 'status' && entry.status !== 'resolved' ? 'red' : 'dim';
}

/** Progress for a terminal: a panel that is redrawn in place, below the lines for important events. */
export function liveProgress({ stream, line: print, paint }: Printer): Progress {
  // The cursor is not hidden, since it could not be restored after kill -9.
  const draw = createLogUpdate(stream, { showCursor: true });
  const output = new Map<number, string>();
  const steps = new Map<number, string>();
  const kept: string[] = [];
  let state: RunState | undefined;
  let doing: PanelState['doing'];

  function printKept(): void {
    if (kept.length === 0) return;
    draw.clear();
    print(kept.splice(0).join('\n'));
  }

  const frames = setInterval(() => {
    printKept();
    const size = { columns: stream.columns || 80, rows: stream.rows || 24 };
    if (state) draw(panelLines({ state, doing, output, steps, now: Date.now(), ...size }, paint).join('\n'));
  }, FRAME_MS);

  return {
    onEvent(event, current) {
      state = current;
      if (event.type === 'doing') doing = event;
      else if (event.type === 'output') output.set(event.attempt, event.line);
      else if (event.type === 'reached') steps.set(event.attempt, event.step);
      else if (event.type === 'attempt_finished') for (const shown of [output, steps]) shown.delete(event.attempt);
      else if (event.type === 'notice' && event.level === 'warning')
        kept.push(`${paint('yellow', 'warning:')} ${printable(event.text)}`);
      else if (!SHOWN_IN_PANEL.has(event.type)) {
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
