import { approveTargets } from '../engine/approval/answers.ts';
import { commandLine } from '../report/command-line.ts';
import type { Loop } from '../spec/loop.ts';
import { isWhole } from '../spec/repositories.ts';
import { liveRun } from '../state/lock-file.ts';
import { storeOf } from '../state/store.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine, someOf } from '../sys/text/phrases.ts';
import { loadLoopBeforeIds } from './loop-before-id.ts';
import { inEachRepository, nameOfTarget } from './one-repository.ts';
import { textPrinter } from './output.ts';
import { idsOrAll } from './usage/helpers.ts';

/** Says what was answered, and which run will act on it. */
export function reportAnswer(verb: string, ids: string[], loop: Loop, name: string): void {
  const { line } = textPrinter();
  line(`${verb}: ${oneLine(someOf(ids, 10).join(', '))}`);
  const isRunning = liveRun(storeOf(loop));
  line(
    isRunning
      ? `The run under way takes it up in its next round${isWhole(loop) ? ' in that repository, if it has one' : ''}.`
      : `The next run takes it up: ${commandLine('run', [name])}`,
  );
}

export default function approve(
  first: string | undefined,
  rest: string[],
  flags: { stateFile?: string; all?: boolean; repo?: string },
): number {
  const { loop, name, ids: given } = loadLoopBeforeIds(first, rest);
  const chosen = idsOrAll(given, flags);
  const ids = inEachRepository(loop, chosen, flags).flatMap((each) =>
    approveTargets(each, chosen, flags).ids.map((id) => nameOfTarget(each, id)),
  );
  if (ids.length > 0) reportAnswer('Approved', ids, loop, name);
  else textPrinter().line('Nothing waits for approval.');
  return EXIT.done;
}
