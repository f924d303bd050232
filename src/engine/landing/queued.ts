import type { Branch } from '../../deliver/destination.ts';
import type { Change, Part, Submission } from '../../judge/change.ts';
import { partsOf, submissionOf } from '../../judge/change.ts';
import type { Refusal } from '../../judge/refusal.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { Shift } from '../../state/numbers.ts';
import type { Attempt, Job } from '../../work/attempt.ts';
import type { CapturedChange } from '../../workspace/capture.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** An attempt's change, on its way through the queue. */
export interface Queued {
  submission: Submission;
  attempt: Attempt;
  branch: Branch;
  /** It is to be held, if it passes, until a person has said yes. */
  needsApproval: boolean;
}

/** What became of a queued change. A part that neither landed nor was refused had nothing left to do. */
export interface LandingResult {
  commit?: string;
  /** By target: the name under which its change waits for approval. */
  held?: Map<string, string>;
  refused: Map<Part, Refusal>;
  /** With `improve`: what it measured, if it got that far. */
  shifts?: Shift[];
}

export const contextOf = ({ round, writeMode, stateFile }: Job): CommandContext => ({ round, writeMode, stateFile });

/** An attempt's edits as the gates are to judge them. A repair is judged as part of its whole pull request. */
export function submissionFor(
  attempt: Attempt,
  edits: CapturedChange & Pick<Change, 'wasRefused'>,
  { repair }: Pick<Branch, 'repair'>,
  { fromRoot }: Workspace,
  alsoAllowed: string[] = [],
): Submission {
  const {
    target,
    batch,
    round,
    number,
    writeMode,
    stateFile,
    evidence,
    waived,
    patch,
    person,
    log,
    spend,
    withAllowance,
  } = attempt;
  const targets = repair?.targets ?? targetsOf(attempt);
  const change: Change = {
    ...edits,
    targets,
    author: person === undefined ? { kind: 'worker' } : { kind: 'person', name: person },
    waived,
    alsoAllowed: [...alsoAllowed, ...(repair?.files ?? [])],
    assignment: { target, batch, round, number, writeMode, stateFile, evidence, waived, patch },
  };
  return submissionOf(change, repair ? undefined : partsOf(edits.files, targets, fromRoot), {
    log,
    spend,
    withAllowance,
  });
}
