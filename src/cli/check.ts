import { inspectLoop } from '../engine/check/inspect.ts';
import { reminder } from '../engine/check/wording.ts';
import type { Loop } from '../spec/loop.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { checkView } from './check-view.ts';
import { interruptibly } from './interruption.ts';
import { printJson, textPrinter } from './output.ts';

interface Flags {
  target?: string[];
  stateFile?: string;
  skipLocalCheck?: boolean;
  changes?: boolean;
  against?: string;
  json?: boolean;
}

async function look(loop: Loop, flags: Flags, signal: AbortSignal): Promise<number> {
  const out = textPrinter(flags);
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

export default function check(name: string | undefined, flags: Flags): Promise<number> {
  const loop = loadLoop(name);
  return interruptibly((signal) => look(loop, flags, signal));
}
