import { inspectLoop } from '../engine/check/inspect.ts';
import { reminder } from '../engine/check/wording.ts';
import type { Loop } from '../spec/loop.ts';
import { loadLoop } from '../spec/loop.ts';
import { isWhole } from '../spec/repositories.ts';
import { EXIT } from '../sys/errors.ts';
import { count } from '../sys/text/phrases.ts';
import { checkView, targetCounts } from './check-view.ts';
import { interruptibly } from './interruption.ts';
import { inChosenRepository } from './one-repository.ts';
import { printJson, textPrinter } from './output.ts';

interface Flags {
  target?: string[];
  stateFile?: string;
  skipLocalCheck?: boolean;
  changes?: boolean;
  against?: string;
  repo?: string;
  json?: boolean;
}

const inspect: typeof inspectLoop = async (loop, options) =>
  isWhole(loop)
    ? (await import('../engine/repositories/check.ts')).checkInRepositories(loop, options)
    : inspectLoop(loop, options);

async function look(loop: Loop, flags: Flags, signal: AbortSignal): Promise<number> {
  const out = textPrinter(flags);
  if (flags.changes) return (await import('./check-changes.ts')).previewChecks(loop, flags, signal);
  if (flags.against) return (await import('./check-against.ts')).compareWithRef(loop, flags.against, flags, signal);
  const report = await inspect(loop, {
    targets: flags.target,
    stateFile: flags.stateFile,
    skipLocalCheck: flags.skipLocalCheck,
    signal,
    onEvent: checkView(loop.spec, out),
  });
  const unknown = report.repositories?.filter(({ failure }) => failure).length ?? 0;
  if (report.repositories) {
    const known = count(report.repositories.length - unknown, 'repository', 'repositories');
    out.line(`\nIn ${known}: ${targetCounts(report)}.${unknown > 0 ? ` In ${unknown} more: unknown.` : ''}`);
    out.line('Add --repo NAME for the targets of one.');
  }
  out.line(`\nLocal check: ${report.local_check}\n\n${reminder(loop.spec)}`);
  if (flags.json) printJson(report);
  return report.local_check === 'failed' || unknown > 0 ? EXIT.failed : EXIT.done;
}

export default async function check(name: string | undefined, flags: Flags): Promise<number> {
  const whole = loadLoop(name);
  const loop = (flags.repo ?? flags.changes ?? flags.against) ? await inChosenRepository(whole, flags, true) : whole;
  return interruptibly((signal) => look(loop, flags, signal));
}
