import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { isHandEdited } from '../author/artifacts/checksum.ts';
import { diffOf } from '../author/artifacts/diff.ts';
import type { PreparedFile } from '../author/artifacts/files.ts';
import {
  conflictsIn,
  describeWrites,
  type LoopFiles,
  prepareRender,
  writeLoopFiles,
} from '../author/artifacts/loop-files.ts';
import { prepareWorkflow, tarballPathOf, workflowPathOf } from '../author/artifacts/workflow.ts';
import { type Loop, loadLoop } from '../spec/loop.ts';
import { EXIT, LoopError, UsageError } from '../sys/errors.ts';
import { printable, shellQuote } from '../sys/text/phrases.ts';
import { needsOf } from '../work/workers/needs.ts';
import { loadPlan } from '../work/workers/plan.ts';
import { textPrinter, warn } from './output.ts';

const nameOf = ({ path }: PreparedFile): string => relative('.', path);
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

/** Writes the files, unless one was edited by hand. */
export function writeUnlessEdited(prepared: LoopFiles, command: string, force = false): void {
  if (!force) refuseHandEdits(prepared, command);
  const outcome = describeWrites(prepared);
  writeLoopFiles(prepared, { force: true });
  textPrinter().line(outcome);
}

function requireNoDrift(prepared: LoopFiles, command: string): void {
  const drifted = prepared.files.filter(({ state }) => state !== 'same');
  const fix = drifted.some(wasEdited) ? handEditAdvice(prepared, command) : `Run: ${command}`;
  if (drifted.length > 0) throw new LoopError([...drifted.map(describeDrift), fix].join('\n'));
  textPrinter().line(`${new Intl.ListFormat('en-GB').format(prepared.files.map(nameOf))} match the spec.`);
}

/** The doc, the driver, and the workflow if the loop has one. */
export async function prepareAll(loop: Loop): Promise<LoopFiles> {
  // This also keeps the doc from describing steps that could not run.
  const needs = needsOf(await loadPlan(loop, { loadPlugins: false }));
  const prepared = prepareRender(loop);
  if (existsSync(workflowPathOf(loop))) prepared.files.push(prepareWorkflow(loop, needs));
  return prepared;
}

export default async function render(
  name: string | undefined,
  options: { check?: boolean; force?: boolean },
): Promise<number> {
  const prepared = await prepareAll(loadLoop(name));
  const command = `create-loop render${name ? ` ${shellQuote(name)}` : ''}`;
  if (options.check) requireNoDrift(prepared, command);
  else writeUnlessEdited(prepared, command, options.force);
  const tarball = existsSync(workflowPathOf(prepared.loop)) && tarballPathOf(prepared.loop);
  if (tarball && !existsSync(tarball))
    warn(`the workflow installs ${relative('.', tarball)}, which is missing. "create-loop workflow" writes it.`);
  return EXIT.done;
}
