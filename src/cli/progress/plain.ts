import { eventLine, timestamp } from '../../report/event-lines.ts';
import type { RunListener } from '../../state/journal/writer.ts';
import { oneLine, printable } from '../../sys/text/phrases.ts';
import { type Printer, warn } from '../output.ts';

export interface Progress {
  onEvent: RunListener;
  close(): void;
}

/** One line an event, with the time, for a log file or a CI job. */
export function plainProgress(printer: Printer): Progress {
  return {
    onEvent(event, state) {
      if (event.type === 'notice' && event.level === 'warning') return warn(printable(event.text));
      const repository = event.type === 'output' && state.opening?.is_whole && state.active.get(event.attempt)?.id;
      const line = repository ? oneLine(`${repository} | ${event.line}`) : eventLine(event, state);
      if (line) printer.line(`${timestamp(Date.now())} ${line}`);
    },
    close() {},
  };
}
