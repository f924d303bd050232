import { constants } from 'node:os';
import { EXIT, LoopError } from '../errors.ts';
import { inspectLoop } from '../inspect/inspect.ts';
import { reminder } from '../inspect/wording.ts';
import { loadLoop } from '../spec/loop.ts';
import { checkView } from './check-view.ts';
import { printJson, textPrinter } from './output.ts';

interface Flags {
  target?: string[];
  stateFile?: string;
  skipLocalCheck?: boolean;
  changes?: boolean;
  against?: string;
  json?: boolean;
}

export default async function check(name: string | undefined, flags: Flags): Promise<number> {
  const loop = loadLoop(name);
  const out = textPrinter(flags);
  const interruption = new AbortController();
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => interruption.abort(new LoopError('Interrupted.', 128 + constants.signals[signal])));
  }
  const { signal } = interruption;
  if (flags.changes) return (await import('./check-changes.ts')).previewChecks(loop, flags, signal);
  if (flags.against) return (await import('./check-against.ts')).compareWithRef(loop, flags.against, flags, signal);
  const report = await inspectLoop(loop, {
    targets: flags.target,
    stateFile: flags.stateFile,
    skipLocalCheck: flags.skipLocalCheck,
    signal,
    onEvent: checkView(loop.spec, out),
  });
  out.line(`\nLocal check: ${report.local_check}\n\n${reminder(loop.spec)}`);
  if (flags.json) printJson(report);
  return report.local_check === 'failed' ? EXIT.failed : EXIT.done;
}
