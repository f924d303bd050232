import type { Assignment } from '../spec/commands/attempt-files.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Target } from '../state/target.ts';
import type { FileChange } from '../sys/git/trees.ts';
import { hashOf } from '../sys/text/hash.ts';
import { toJson } from '../sys/text/json.ts';
import { withoutBudget } from '../work/agents/budget.ts';
import type { Io } from '../work/attempt.ts';
import type { CapturedChange } from '../workspace/capture.ts';

/** Who made a change. */
export type Actor = { kind: 'worker' } | { kind: 'person'; name: string };

/** Edits that are offered for landing. It is plain data. */
export interface Change extends CapturedChange {
  /** Those that it is meant to help. There are none for a change that is only being looked at. */
  targets: Target[];
  author: Actor;
  /** The ids of the gates that it may skip. */
  waived: string[];
  /** Files beside its targets' own that `only: targets` lets it change. */
  alsoAllowed?: string[];
  /** What its worker was told, which checks and `verify` are told too. */
  assignment?: Assignment;
  /** These very edits have been refused before. */
  wasRefused?: boolean;
  /** For a commit that is made again: the message that it had. */
  message?: string;
}

/** What the judge keeps or drops as one. */
export interface Part {
  files: FileChange[];
  targets: Target[];
}

/** Where a gate writes what it says of a change, and what it spends on it. */
export type Reporter = Pick<Io, 'log' | 'spend' | 'withAllowance'>;

/** A change as the judge has it. */
export interface Submission extends Change {
  /** The same for two changes that the gates would treat alike, given the same files. */
  key: string;
  parts: Part[];
  reporter: Reporter;
}

const ignore = (): undefined => undefined;
const SILENT: Reporter = { log: ignore, spend: ignore, withAllowance: withoutBudget };

export const targetsIn = (parts: Part[]): Target[] => [...new Set(parts.flatMap(({ targets }) => targets))];

/** A batch's change comes apart by file if its targets' findings name every file that it touches. Any other is one part. */
export function partsOf(files: FileChange[], targets: Target[], fromRoot: (path: string) => string): Part[] {
  const byFile = new Map<string | undefined, Set<Target>>();
  for (const target of targets)
    for (const { file } of target.findings ?? []) byFile.set(file, (byFile.get(file) ?? new Set()).add(target));
  const parts = files.map((file) => ({ files: [file], targets: [...(byFile.get(fromRoot(file.path)) ?? [])] }));
  return targets.length > 1 && parts.every((part) => part.targets.length > 0) ? parts : [{ files, targets }];
}

/** Without `parts`, it passes or fails as a whole. */
export function submissionOf(change: Change, parts?: Part[], reporter = SILENT): Submission {
  const { files, targets, waived, alsoAllowed } = change;
  const key = hashOf(toJson([targets.map(({ id }) => id), waived, alsoAllowed]));
  return { ...change, key, parts: parts ?? [{ files, targets }], reporter };
}

/** What a gate's command is told of `target`, or of all the change's targets. Undefined if it has none. */
export function assignmentFor(change: Change, context: CommandContext, only?: Target): Assignment | undefined {
  const { targets, waived, assignment } = change;
  const { round = 1, writeMode = 'diagnostic_only', stateFile = '' } = context;
  const target = only ?? targets[0];
  const batch = !only && (targets.length > 1 || assignment?.batch) ? targets : undefined;
  return target && { round, number: 1, writeMode, stateFile, evidence: '', waived, ...assignment, target, batch };
}
