import { BrokenSetup } from '../workspace/broken-setup.ts';
import type { Visit } from '../workspace/clean-checkout.ts';
import { refusalFor } from './gates/files.ts';
import type { ChangeGate, Gate, GateEnv, LayerEnv, Ruling, StackGate } from './gates/gate.ts';
import { loadChangedFiles } from './guards/changed-files.ts';
import type { ChangedFile } from './guards/guard.ts';
import type { Objection, Refusal } from './refusal.ts';
import { blame, blameByFile, refusal } from './refusal.ts';
import type { Layer, Stack } from './stack.ts';

// How gates are asked. What is done with their answers is in judge.ts.

export interface GateRuling {
  gate: Gate;
  ruling: Ruling;
}

export const isObjection = <Why extends Objection>(ruling: Ruling<Why>): ruling is Why => typeof ruling !== 'string';

/** `copy` and `setup` work on the tip, so if they fail on a change, that is the change's doing. */
function brokenBy(error: unknown, { base }: GateEnv): Refusal {
  if (!(error instanceof BrokenSetup) || !error.commit || error.commit === base.tip.commit) throw error;
  return refusal('broke the set-up', 'a checkout cannot be set up with it.', {
    code: 'unusable',
    output: error.problem,
  });
}

async function withLayerEnv<Result>(
  layer: Layer,
  env: GateEnv,
  use: (env: LayerEnv) => Promise<Result>,
): Promise<Result> {
  const { clean, workspace, signal } = env;
  let visit: Promise<Visit> | undefined;
  let files: Promise<ChangedFile[]> | undefined;
  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  const enter = (): Promise<Visit> =>
    new Promise((resolve, reject) => {
      const stay = (entered: Visit): Promise<void> => {
        resolve(entered);
        return left;
      };
      clean.visit(layer.revision.commit, signal, stay).catch(reject);
    });
  return use({
    ...env,
    visit: () => (visit ??= enter()),
    files: () => (files ??= loadChangedFiles(workspace.template.git.with({ signal }), layer.files, workspace.fromRoot)),
  }).finally(leave);
}

/** Asks gates about one change. After a refusal only the cheap ones are still asked, unless `everyOne` is to be. */
export function askOfLayer(
  gates: ChangeGate[],
  layer: Layer,
  env: GateEnv,
  everyOne = false,
): Promise<(GateRuling & { ruling: Ruling<Refusal> })[]> {
  const { submission, parent, revision } = layer;
  return withLayerEnv(layer, env, async (layerEnv) => {
    const rulings: { gate: ChangeGate; ruling: Ruling<Refusal> }[] = [];
    for (const gate of gates) {
      if (!gate.isCheap && !everyOne && rulings.some(({ ruling }) => isObjection(ruling))) break;
      const ruling = await env.once(
        [gate.id, gate.describe(), submission.key, parent.tree, revision.tree],
        async (): Promise<Ruling<Refusal>> => {
          if (!submission.waived.includes(gate.id))
            return gate.judge(layer, layerEnv).catch((error) => brokenBy(error, env));
          submission.reporter.log(`[check "${gate.id}"] waived\n`);
          return 'skipped';
        },
      );
      rulings.push({ gate, ruling });
    }
    return rulings;
  });
}

/** Blames the parts whose files are at fault. A fault of the whole, such as its size, is no one part's. */
export function objectionAmong(
  { parts }: Layer,
  rulings: { ruling: Ruling<Refusal> }[],
  { workspace }: GateEnv,
): Objection | undefined {
  const refusals = rulings.map(({ ruling }) => ruling).filter(isObjection);
  const violations = refusals.flatMap((each) => each.violations ?? []);
  const whole = violations.length > 0 ? refusalFor(violations) : refusals[0];
  if (!whole || parts.length === 1) return whole && blame(parts, whole);
  if (violations.length === 0) return whole;
  const blamed = blameByFile(parts, violations, workspace.fromRoot, refusalFor);
  return blamed.size > 0 ? blamed : { ...whole, isShared: true };
}

export function askOfStack(gate: StackGate, stack: Stack, env: GateEnv, isAlone: boolean): Promise<Ruling> {
  return gate.judge(stack, env, isAlone).catch((error) => brokenBy(error, env));
}

export const refusalsIn = (ruling: Ruling): Refusal[] =>
  ruling instanceof Map ? [...ruling.values()] : isObjection(ruling) ? [ruling] : [];
