import type { Branch } from '../../deliver/destination.ts';
import type { Judges } from '../../judge/judges.ts';
import { partsOf, type Submission } from '../../judge/stack.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { CapturedChange } from '../../workspace/capture.ts';

export type OfferedChange = CapturedChange & Pick<Submission, 'alsoAllowed' | 'verifiedBy' | 'isApproved'>;

/** An attempt's change as the gates are to judge it: after the hooks' edits, and for a repair, as part of its whole pull request. */
export async function submissionOf(
  { hooks, author, clean }: Judges,
  { repair }: Branch,
  attempt: Attempt,
  offered: OfferedChange,
): Promise<Submission> {
  const change = { ...offered, ...(!offered.isApproved && (await hooks?.rewrite(offered, author, attempt.signal))) };
  if (!repair)
    return { ...change, attempt, parts: partsOf(change.files, targetsOf(attempt), clean.workspace.fromRoot) };
  return {
    ...change,
    attempt: { ...attempt, batch: repair.targets },
    alsoAllowed: [...(change.alsoAllowed ?? []), ...repair.files],
    parts: [{ files: change.files, targets: repair.targets }],
  };
}
