import { type DiffOptions, diffLoop } from '../engine/landed/diff.ts';
import { diffLines } from '../report/diff-view.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { loadLoopBeforeIds } from './loop-before-id.ts';
import { inKnownRepository } from './one-repository.ts';
import { printJson, textPrinter } from './output.ts';

export default async function diff(
  name: string | undefined,
  id: string | undefined,
  flags: DiffOptions & { json?: boolean; repo?: string },
): Promise<number> {
  const { loop, ids } = loadLoopBeforeIds(name, id === undefined ? [] : [id], 1);
  const changes = await diffLoop(inKnownRepository(loop, flags), { ...flags, id: ids[0] });
  if (flags.json) {
    printJson({ loop: loop.spec.loop_slug, changes });
    return EXIT.done;
  }
  const { line, paint, stream } = textPrinter();
  if (changes.length === 0) textPrinter({ json: true }).line('Nothing landed in that run.');
  for (const { state, commit, title, patch } of changes) {
    line(paint('yellow', `# ${[state, commit?.slice(0, 7)].filter(Boolean).join(' as ')}: ${oneLine(title)}`));
    // A pipe gets the very bytes, so that git can apply them.
    line(stream.isTTY ? `${diffLines(patch, paint).join('\n')}\n` : patch);
  }
  return EXIT.done;
}
