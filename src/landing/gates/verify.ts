import type { Target } from '../../targets/identity.ts';
import type { CleanCheckout } from '../checkout/clean-checkout.ts';
import type { Layer, Part, Stack } from '../queue/stack.ts';
import type { Gate, Refusal } from './gate.ts';
import { refusalUnlessPassed } from './gate.ts';

/** Asks `verify` of each target that `isDue`, at its change's own commit. */
export function verifyGate(
  clean: CleanCheckout,
  isDue: (target: Target, layer: Layer, stack: Stack) => Promise<boolean>,
  signal: AbortSignal,
): Gate {
  const answers = new Map<string, Refusal | undefined>();

  async function ask(
    command: string,
    { submission: { attempt }, parent, revision }: Layer,
    target: Target,
  ): Promise<Refusal | undefined> {
    const key = `${revision.tree} ${target.id}`;
    if (answers.has(key)) return answers.get(key);
    const result = await clean.verify(revision, command, { ...attempt, target, batch: undefined }, signal, {
      base: parent.commit,
    });
    if (result.answer === 'passed') attempt.log(`[verify] passed\n${result.output}`);
    answers.set(key, refusalUnlessPassed(result, 'verify'));
    return answers.get(key);
  }

  return async (stack) => {
    const { verify } = clean.site.current.loop.spec.runtime;
    if (!verify) return undefined;
    const blamed = new Map<Part, Refusal>();
    for (const layer of stack.layers) {
      for (const part of layer.parts) {
        for (const target of part.targets) {
          const refused = (await isDue(target, layer, stack)) && (await ask(verify, layer, target));
          if (refused) blamed.set(part, refused);
        }
      }
    }
    return blamed.size > 0 ? blamed : undefined;
  };
}
