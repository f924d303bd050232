import type { Target } from '../../state/target.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { CleanCheckout } from '../../workspace/clean-checkout.ts';
import type { Layer, Part, Stack } from '../stack.ts';
import type { Gate, Refusal } from './gate.ts';
import { refusalUnlessPassed } from './gate.ts';

/** Asks `verify` of the targets that a stack removes: each at its own change's commit, or at the top if it has none. */
export class VerifyGate {
  readonly #clean: CleanCheckout;
  readonly #command: string;
  readonly #signal: AbortSignal;
  readonly #answers = new Map<string, Refusal | undefined>();

  constructor(clean: CleanCheckout, command: string, signal: AbortSignal) {
    this.#clean = clean;
    this.#command = command;
    this.#signal = signal;
  }

  /** A gate for the targets that `due` gives. An answer is shared by all such gates. */
  of(due: (stack: Stack) => Promise<Target[]> | Target[]): Gate {
    return async (stack) => {
      const top = stack.layers.at(-1);
      if (!top) return undefined;
      const owners = new Map(
        stack.layers.flatMap((layer) =>
          layer.parts.flatMap((part) => part.targets.map(({ id }) => [id, { layer, part }] as const)),
        ),
      );
      const blamed = new Map<Part, Refusal>();
      for (const target of await due(stack)) {
        const { layer = top, part } = owners.get(target.id) ?? {};
        const refused = await this.#ask(layer, target);
        if (refused && !part)
          return { ...refused, reason: `${refused.reason} That was for ${oneLine(target.id)}, which it also removes.` };
        if (refused && part) blamed.set(part, refused);
      }
      return blamed.size > 0 ? blamed : undefined;
    };
  }

  async #ask({ submission: { attempt }, parent, revision }: Layer, target: Target): Promise<Refusal | undefined> {
    const key = `${revision.tree} ${target.id}`;
    if (this.#answers.has(key)) return this.#answers.get(key);
    const assignment = { ...attempt, target, batch: undefined };
    const result = await this.#clean.verify(revision, this.#command, assignment, this.#signal, { base: parent.commit });
    if (result.answer === 'passed') attempt.log(`[verify] passed\n${result.output}`);
    this.#answers.set(key, refusalUnlessPassed(result, 'verify'));
    return this.#answers.get(key);
  }
}
