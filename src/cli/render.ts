import { relative } from 'node:path';
import { isHandEdited } from '../artifacts/checksum.ts';
import { differenceOf } from '../artifacts/difference.ts';
import type { PlannedFile } from '../artifacts/files.ts';
import { applyPlan, conflictsIn, describeWrites, planRender } from '../artifacts/plan.ts';
import { EXIT, LoopError, UsageError } from '../errors.ts';
import { loadLoop } from '../spec/loop.ts';
import { printable, shellQuote } from '../text/phrases.ts';
import { prepareWork } from '../workers/plan.ts';
import { textPrinter } from './output.ts';

const nameOf = ({ path }: PlannedFile): string => relative('.', path);
const wasEdited = ({ existing }: PlannedFile): boolean => existing !== undefined && isHandEdited(existing);

function describeDrift(file: PlannedFile): string {
  if (file.state === 'new') return `${nameOf(file)} is missing.`;
  const cause = wasEdited(file) ? 'was edited by hand' : 'is out of date';
  return `${nameOf(file)} ${cause}. Rendering would change it like this:\n${printable(differenceOf(file, nameOf(file)))}`;
}

export default async function render(
  name: string | undefined,
  options: { check?: boolean; force?: boolean },
): Promise<number> {
  const out = textPrinter();
  const loop = loadLoop(name);
  // The doc must not describe steps that could not run.
  await prepareWork(loop, { loadPlugins: false });
  const plan = planRender(loop);
  const command = `create-loop render${name ? ` ${shellQuote(name)}` : ''}`;
  const edited = conflictsIn(plan).filter(wasEdited);
  const keepOrDiscard = `Move the edit into ${relative('.', plan.loop.specPath)}, or let it go, then run: ${command} --force`;

  if (options.check) {
    const drifted = plan.files.filter(({ state }) => state !== 'same');
    const fix = edited.length > 0 ? keepOrDiscard : `Run: ${command}`;
    if (drifted.length > 0) throw new LoopError([...drifted.map(describeDrift), fix].join('\n'));
    out.line(`${plan.files.map(nameOf).join(' and ')} match the spec.`);
    return EXIT.done;
  }
  if (edited.length > 0 && !options.force) {
    throw new UsageError([...edited.map(describeDrift), `Nothing was written. ${keepOrDiscard}`].join('\n'));
  }
  const outcome = describeWrites(plan);
  applyPlan(plan, { force: true });
  out.line(outcome);
  return EXIT.done;
}
