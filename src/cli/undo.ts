import { relative } from 'node:path';
import { type UndoOptions, undoLoop } from '../engine/landed/undo.ts';
import { commandLine, withRepo } from '../report/command-line.ts';
import { EXIT } from '../sys/errors.ts';
import { count, oneLine, someOf } from '../sys/text/phrases.ts';
import type { Restored } from '../workspace/snapshot.ts';
import { loadLoopBeforeIds } from './loop-before-id.ts';
import { inChosenRepository } from './one-repository.ts';
import { textPrinter } from './output.ts';

function describeRestored({ restored, changedSince, staged, folder }: Restored): string {
  const names = (paths: string[]): string => oneLine(someOf(paths, 10, (path) => relative('.', path)).join(', '));
  const copies = relative('.', folder);
  const lines = [
    restored.length > 0 &&
      `Restored as before the run: ${names(restored)}\n  Anything that they replaced is in ${copies}/replaced.`,
    changedSince.length > 0 &&
      `Changed since the run, so left alone: ${names(changedSince)}\n  Their versions from before it are in ${copies}/before.`,
    staged && `What was staged no longer fits the index. It is in ${relative('.', staged)}.`,
  ];
  return lines.filter(Boolean).join('\n') || 'What was uncommitted before the run is as it was.';
}

export default async function undo(
  first: string | undefined,
  rest: string[],
  flags: UndoOptions & { repo?: string },
): Promise<number> {
  const { loop, name, ids } = loadLoopBeforeIds(first, rest);
  const undone = await undoLoop(await inChosenRepository(loop, flags), { ...flags, ids });
  const { commits, branch, blocked, uncommitted, pull_requests: pulls } = undone;
  const { line } = textPrinter();
  if (uncommitted) {
    line(describeRestored(uncommitted));
    return uncommitted.changedSince.length > 0 ? EXIT.needsPerson : EXIT.done;
  }
  for (const { url, state } of pulls ?? []) line(state === 'open' ? `The revert waits in ${url}` : `Closed ${url}`);
  if (!pulls)
    line(
      commits.length > 0
        ? `Reverted, in ${count(commits.length, 'new commit')} on ${branch}.`
        : 'It had been reverted already.',
    );
  else if (pulls.length === 0) line('Neither the base nor a pull request has it now.');
  line(`Blocked, so that it is not done again: ${oneLine(someOf(blocked, 10).join(', '))}`);
  const flag = flags.stateFile ? ['--state-file', flags.stateFile] : [];
  line(`To have one tried again: ${withRepo(commandLine('reset', [name, blocked[0] as string], flag), flags.repo)}`);
  return EXIT.done;
}
