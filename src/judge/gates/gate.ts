import { describeExit } from '../../spec/commands/roles.ts';
import type { CommandOutput } from '../../spec/commands/runner.ts';
import { OutageError } from '../../sys/errors.ts';
import { indent, lastLines } from '../../sys/text/phrases.ts';
import type { SubmissionResult } from '../../work/isolation/isolation.ts';
import type { Layer, Part, Stack } from '../stack.ts';

/** Why a change, or a part of one, does not land. */
export interface Refusal extends SubmissionResult {
  /** What the gate printed. */
  output?: string;
  /** The guard or check that refused it, where its gate has several. */
  by?: string;
  /** The part has not failed alone: it was only one too many for its batch. */
  isShared?: boolean;
}

/** A gate's answer to a stack that does not pass: for each part, if it can tell which are at fault. */
export type Objection = Refusal | Map<Part, Refusal>;

/** Judges a stack. `isAlone` means that a failure will be charged to one part, with no more splitting. */
export type Gate = (stack: Stack, isAlone: boolean) => Promise<Objection | undefined>;

export const refusal = (symptom: string, reason: string, output?: string): Refusal => ({
  outcome: 'failed',
  symptom,
  reason: `The change was refused: ${reason}`,
  output,
});

export const blame = (parts: Part[], why: Refusal): Map<Part, Refusal> => new Map(parts.map((part) => [part, why]));

/** `what` names the command. An outage is thrown, since it says nothing of any change. */
export function refusalUnlessPassed(result: CommandOutput, what: string): Refusal | undefined {
  if (result.answer === 'passed') return undefined;
  if (result.answer === 'unknown')
    throw new OutageError(`${what} met an outage\n${indent(lastLines(result.output, 20))}`.trimEnd());
  return refusal(`${what} failed`, `${what} ${describeExit(result)}.`, `[${what}]\n${result.output}`);
}

/** A gate that judges each change at its own commit, and asks only once about the same files on the same parent. */
export function eachLayer(judge: (layer: Layer, stack: Stack) => Promise<Objection | undefined>): Gate {
  const answers = new Map<string, Objection | undefined>();
  return async (stack) => {
    for (const layer of stack.layers) {
      const key = `${layer.submission.attempt.key} ${layer.parent.tree} ${layer.revision.tree}`;
      if (!answers.has(key)) answers.set(key, await judge(layer, stack));
      const objection = answers.get(key);
      if (objection)
        return objection instanceof Map || layer.parts.length > 1 ? objection : blame(layer.parts, objection);
    }
    return undefined;
  };
}
