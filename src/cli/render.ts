import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { describeWrites, type LoopFiles, writeLoopFiles } from '../author/artifacts/loop-files.ts';
import { nameOf, prepareAll, refuseHandEdits, requireNoDrift } from '../author/artifacts/render.ts';
import { tarballPathOf, workflowPathOf } from '../author/artifacts/workflow.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { shellQuote } from '../sys/text/phrases.ts';
import { textPrinter, warn } from './output.ts';

/** Writes the files, unless one was edited by hand. */
export function writeUnlessEdited(prepared: LoopFiles, command: string, force = false): void {
  if (!force) refuseHandEdits(prepared, command);
  const outcome = describeWrites(prepared);
  writeLoopFiles(prepared, { force: true });
  textPrinter().line(outcome);
}

export default async function render(
  name: string | undefined,
  options: { check?: boolean; force?: boolean },
): Promise<number> {
  const prepared = await prepareAll(loadLoop(name));
  const command = `create-loop render${name ? ` ${shellQuote(name)}` : ''}`;
  if (options.check) {
    requireNoDrift(prepared, command);
    textPrinter().line(`${new Intl.ListFormat('en-GB').format(prepared.files.map(nameOf))} match the spec.`);
  } else writeUnlessEdited(prepared, command, options.force);
  const tarball = existsSync(workflowPathOf(prepared.loop)) && tarballPathOf(prepared.loop);
  if (tarball && !existsSync(tarball))
    warn(`the workflow installs ${relative('.', tarball)}, which is missing. "create-loop workflow" writes it.`);
  return EXIT.done;
}
