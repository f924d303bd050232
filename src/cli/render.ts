import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { isHandEdited } from '../artifacts/checksum.ts';
import { differenceOf } from '../artifacts/difference.ts';
import type { PlannedFile } from '../artifacts/files.ts';
import { applyPlan, conflictsIn, describeWrites, type Plan, planRender } from '../artifacts/loop-files.ts';
import { planWorkflow, workflowPathOf } from '../artifacts/workflow.ts';
import { EXIT, LoopError, UsageError } from '../errors.ts';
import { loadLoop } from '../spec/loop.ts';
import { printable, shellQuote } from '../text/phrases.ts';
import { needsOf } from '../workers/needs.ts';
import { prepareWork } from '../workers/plan.ts';
import { textPrinter } from './output.ts';

const nameOf = ({ path }: PlannedFile): string => relative('.', path);
const wasEdited = ({ existing }: PlannedFile): boolean => existing !== undefined && isHandEdited(existing);

function describeDrift(file: PlannedFile): string {
  if (file.state === 'new') return `${nameOf(file)} is missing.`;
  const cause = wasEdited(file) ? 'was edited by hand' : 'is out of date';
  return `${nameOf(file)} ${cause}. Rendering would change it like this:\n${printable(differenceOf(file, nameOf(file)))}`;
}

const keepOrDiscard = ({ loop }: Plan, command: string): string =>
  `Move the edit into ${relative('.', loop.specPath)}, or let it go, then run: ${command} --force`;

/** `command` is what the person typed, for the advice. */
export function writeUnlessEdited(plan: Plan, command: string, force = false): void {
  const edited = force ? [] : conflictsIn(plan).filter(wasEdited);
  if (edited.length > 0)
    throw new UsageError(
      [...edited.map(describeDrift), `Nothing was written. ${keepOrDiscard(plan, command)}`].join('\n'),
    );
  const outcome = describeWrites(plan);
  applyPlan(plan, { force: true });
  textPrinter().line(outcome);
}

function requireNoDrift(plan: Plan, command: string): void {
  const drifted = plan.files.filter(({ state }) => state !== 'same');
  const fix = drifted.some(wasEdited) ? keepOrDiscard(plan, command) : `Run: ${command}`;
  if (drifted.length > 0) throw new LoopError([...drifted.map(describeDrift), fix].join('\n'));
  textPrinter().line(`${new Intl.ListFormat('en-GB').format(plan.files.map(nameOf))} match the spec.`);
}

export default async function render(
  name: string | undefined,
  options: { check?: boolean; force?: boolean },
): Promise<number> {
  const loop = loadLoop(name);
  // This also keeps the doc from describing steps that could not run.
  const needs = needsOf(await prepareWork(loop, { loadPlugins: false }));
  const plan = planRender(loop);
  if (existsSync(workflowPathOf(loop))) plan.files.push(planWorkflow(loop, needs));
  const command = `create-loop render${name ? ` ${shellQuote(name)}` : ''}`;
  if (options.check) requireNoDrift(plan, command);
  else writeUnlessEdited(plan, command, options.force);
  return EXIT.done;
}
