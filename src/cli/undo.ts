import { type UndoOptions, undoLoop } from '../engine/landed/undo.ts';
import { commandLine } from '../report/command-line.ts';
import { EXIT } from '../sys/errors.ts';
import { count, oneLine, someOf } from '../sys/text/phrases.ts';
import { loadLoopBeforeId } from './loop-before-id.ts';
import { textPrinter } from './output.ts';

export default async function undo(name: string | undefined, ids: string[], flags: UndoOptions): Promise<number> {
  const loop = loadLoopBeforeId('undo', name);
  const { commits, branch, blocked } = await undoLoop(loop, { ...flags, ids });
  const { line } = textPrinter();
  line(
    commits.length > 0
      ? `Reverted, in ${count(commits.length, 'new commit')} on ${branch}.`
      : 'It had been reverted already.',
  );
  line(`Blocked, so that it is not done again: ${oneLine(someOf(blocked, 10).join(', '))}`);
  const flag = flags.stateFile ? ['--state-file', flags.stateFile] : [];
  line(`To have one tried again: ${commandLine('reset', [name ?? loop.spec.loop_slug, blocked[0] as string], flag)}`);
  return EXIT.done;
}
