import type { Assignment } from '../../spec/commands/attempt-files.ts';
import { isScript } from '../../spec/commands/script.ts';
import type { Target } from '../../state/target.ts';
import { code } from '../../sys/text/markdown.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Part } from '../change.ts';
import { assignmentFor, targetsIn } from '../change.ts';
import type { Objection, Refusal } from '../refusal.ts';
import { refusalUnlessPassed } from '../refusal.ts';
import type { Layer, Stack } from '../stack.ts';
import { judgeByDiscovery, passedOutcome } from './discovery.ts';
import type { GateEnv, StackGate } from './gate.ts';

function ask(
  command: string,
  { submission, parent, revision }: Layer,
  target: Target,
  env: GateEnv,
): Promise<Refusal | undefined> {
  return env.once(['verify', revision.tree, target.id], async () => {
    const assignment = assignmentFor(submission, env.context, target) as Assignment;
    const result = await env.clean.verify(revision, command, assignment, env.signal, { base: parent.commit });
    if (result.answer === 'passed') submission.reporter.log(`[verify] passed\n${result.output}`);
    return refusalUnlessPassed(result, 'verify');
  });
}

/** Asks about each target at its own change's commit, or at the top if it has none. */
async function askOfEach(
  command: string,
  targets: Target[],
  { layers }: Stack,
  env: GateEnv,
): Promise<Objection | undefined> {
  const owners = new Map(
    layers.flatMap((layer) =>
      layer.parts.flatMap((part) => part.targets.map(({ id }) => [id, { layer, part }] as const)),
    ),
  );
  const blamed = new Map<Part, Refusal>();
  for (const target of targets) {
    const { layer = layers.at(-1), part } = owners.get(target.id) ?? {};
    const refused = layer && (await ask(command, layer, target, env));
    if (refused && !part)
      return { ...refused, why: `${refused.why} That was for ${oneLine(target.id)}, which it also removes.` };
    if (refused && part) blamed.set(part, refused);
  }
  return blamed.size > 0 ? blamed : undefined;
}

/** The targets of changes that cannot land unless they remove them. These need not wait for the costlier discovery. */
function sureToGo({ layers }: Stack): Target[] {
  return layers.flatMap(({ submission: { targets } }) => (targets.length > 1 || targets[0]?.findings ? [] : targets));
}

/** `runtime.verify`, for the targets that a stack removes. */
export const verifyGate = (command: string): StackGate => ({
  id: 'verify',
  scope: 'stack',
  describe: () =>
    `passes ${code(isScript(command) ? 'runtime.verify' : oneLine(command, 200))} for each target that it fixes`,
  async judge(stack, env, isAlone) {
    const { discovery } = env;
    const early = await askOfEach(command, discovery ? sureToGo(stack) : targetsIn(stack.parts), stack, env);
    if (early || !discovery) return early ?? 'passed';
    // What is wrong with a stack that discovery refuses is for that gate to say.
    if ((await judgeByDiscovery(stack, env, isAlone)) !== 'passed') return 'skipped';
    const effects = (await passedOutcome(stack, env))?.effects;
    const removed = [...discovery.before.targets.values()].filter(({ id }) => effects?.get(id) === 'removed');
    return (await askOfEach(command, removed, stack, env)) ?? 'passed';
  },
});
