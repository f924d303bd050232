import { describeExit } from '../spec/commands/roles.ts';
import type { CommandOutput } from '../spec/commands/runner.ts';
import { OutageError } from '../sys/errors.ts';
import type { Exit } from '../sys/processes/shell.ts';
import { indent, lastLines } from '../sys/text/phrases.ts';
import type { Part } from './change.ts';
import type { NamedViolation } from './guards/built-in.ts';

export type RefusalCode =
  /** A gate objects to it. */
  | 'refused'
  /** It does its own targets no good, which a real fix in the same change might have cured. */
  | 'no_progress'
  /** It gives other targets findings, in `files`. */
  | 'harms_others'
  /** No list, or no checkout, can be made with it, so the later gates have nothing to go by. */
  | 'unusable'
  /** It does not apply to the tip. */
  | 'conflict'
  /** It was made on another change that did not land, which may be why it fails. */
  | 'orphaned'
  /** It has passed, and would overwrite a person's uncommitted work. */
  | 'overwrites'
  /** It has passed, and the user has switched to another branch. */
  | 'branch_changed';

/** Why a change, or a part of one, does not land. */
export interface Refusal {
  code: RefusalCode;
  /** Short and stable, since failures are counted by it. */
  symptom: string;
  /** As it would follow "The change was refused:". */
  why: string;
  /** What the gate printed. */
  output?: string;
  /** How the gate's command ended. */
  exit?: Exit;
  /** From a gate that reads the changed files. */
  violations?: NamedViolation[];
  files?: string[];
  /** The part has not failed alone: it was only one too many for its batch. */
  isShared?: boolean;
}

/** Why a stack does not pass: for each part, if the gate can tell which are at fault. */
export type Objection = Refusal | Map<Part, Refusal>;

export const refusal = (symptom: string, why: string, more: Partial<Refusal> = {}): Refusal => ({
  code: 'refused',
  symptom,
  why,
  ...more,
});

export const blame = (parts: Part[], why: Refusal): Map<Part, Refusal> => new Map(parts.map((part) => [part, why]));

/** Blames the parts that change a file in which there is a fault. It is empty if none does. */
export function blameByFile<Fault extends { file?: string }>(
  parts: Part[],
  faults: Fault[],
  fromRoot: (path: string) => string,
  refuse: (faults: Fault[]) => Refusal,
): Map<Part, Refusal> {
  const blamed = new Map<Part, Refusal>();
  for (const part of parts) {
    const files = new Set(part.files.map(({ path }) => fromRoot(path)));
    const own = faults.filter(({ file }) => file !== undefined && files.has(file));
    if (own.length > 0) blamed.set(part, refuse(own));
  }
  return blamed;
}

/** `what` names the command. An outage is thrown, since it says nothing of any change. */
export function refusalUnlessPassed({ answer, output, ...exit }: CommandOutput, what: string): Refusal | undefined {
  if (answer === 'passed') return undefined;
  if (answer === 'unknown') throw new OutageError(`${what} met an outage\n${indent(lastLines(output, 20))}`.trimEnd());
  return refusal(`${what} failed`, `${what} ${describeExit(exit)}.`, { output: `[${what}]\n${output}`, exit });
}
