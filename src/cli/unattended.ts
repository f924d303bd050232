import { setFlagsFromString } from 'node:v8';
import type { RunListener } from '../state/journal/writer.ts';
import type { Printer } from './output.ts';
import { plainProgress } from './progress/plain.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Aborts, with the signal's name, when the process is told to end. */
export function endingSignal(): AbortSignal {
  const ending = new AbortController();
  for (const name of ENDING_SIGNALS) process.on(name, () => ending.abort(name));
  return ending.signal;
}

/** Runs `task` while showing progress, and aborts it on a signal. */
export async function unattended<Result>(
  printer: Printer,
  task: (hooks: { signal: AbortSignal; onEvent: RunListener }) => Promise<Result>,
): Promise<Result> {
  // With memory to spare, V8 lets garbage grow to three times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const isLive = printer.stream.isTTY && process.env.TERM !== 'dumb';
  const progress = isLive ? (await import('./progress/live.ts')).liveProgress(printer) : plainProgress(printer);
  try {
    return await task({ signal: endingSignal(), onEvent: progress.onEvent });
  } finally {
    progress.close();
  }
}
