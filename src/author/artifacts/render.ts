import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Loop } from '../../spec/loop.ts';
import { LoopError, UsageError } from '../../sys/errors.ts';
import { printable } from '../../sys/text/phrases.ts';
import { needsOf } from '../../work/workers/needs.ts';
import { loadPlan } from '../../work/workers/plan.ts';
import { isHandEdited } from './checksum.ts';
import { diffOf } from './diff.ts';
import type { PreparedFile } from './files.ts';
import { conflictsIn, type LoopFiles, prepareRender } from './loop-files.ts';
import { prepareWorkflow, workflowPathOf } from './workflow.ts';

export const nameOf = ({ path }: PreparedFile): string => relative('.', path);
const wasEdited = ({ existing }: PreparedFile): boolean => existing !== undefined && isHandEdited(existing);

function describeDrift(file: PreparedFile): string {
  if (file.state === 'new') return `${nameOf(file)} is missing.`;
  const cause = wasEdited(file) ? 'was edited by hand' : 'is out of date';
  return `${nameOf(file)} ${cause}. Rendering would change it like this:\n${printable(diffOf(file, nameOf(file)))}`;
}

const handEditAdvice = ({ loop }: LoopFiles, command: string): string =>
  `Move the edit into ${relative('.', loop.specPath)}, or let it go, then run: ${command} --force`;

/** `command` is what the user typed, and is quoted in the error. */
export function refuseHandEdits(prepared: LoopFiles, command: string): void {
  const edited = conflictsIn(prepared).filter(wasEdited);
  if (edited.length > 0)
    throw new UsageError(
      [...edited.map(describeDrift), `Nothing was written. ${handEditAdvice(prepared, command)}`].join('\n'),
    );
}

export function requireNoDrift(prepared: LoopFiles, command: string): void {
  const drifted = prepared.files.filter(({ state }) => state !== 'same');
  const fix = drifted.some(wasEdited) ? handEditAdvice(prepared, command) : `Run: ${command}`;
  if (drifted.length > 0) throw new LoopError([...drifted.map(describeDrift), fix].join('\n'));
}

/** The doc, the driver, and the workflow if the loop has one. */
export async function prepareAll(loop: Loop): Promise<LoopFiles> {
  // This also keeps the doc from describing steps that could not run.
  const needs = needsOf(await loadPlan(loop, { loadPlugins: false }));
  const prepared = prepareRender(loop);
  if (existsSync(workflowPathOf(loop))) prepared.files.push(prepareWorkflow(loop, needs));
  return prepared;
}
