import { targetsOf } from '../exec/attempt-files.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { CapturedChange } from './capture.ts';
import type { Branch } from './destinations/destination.ts';
import type { Judges } from './judges.ts';
import { partsOf, type Submission } from './queue/stack.ts';

export type OfferedChange = CapturedChange & Pick<Submission, 'alsoAllowed' | 'verifiedBy' | 'isApproved'>;

/** An attempt's change as the gates are to judge it: after the hooks' edits, and for a repair, as part of its whole pull request. */
export async function submissionOf(
  { hooks, author, clean }: Judges,
  { repair }: Branch,
  attempt: Attempt,
  offered: OfferedChange,
): Promise<Submission> {
  const change = { ...offered, ...(!offered.isApproved && (await hooks?.rewrite(offered, author, attempt.signal))) };
  if (!repair) return { ...change, attempt, parts: partsOf(change.files, targetsOf(attempt), clean.site.fromRoot) };
  return {
    ...change,
    attempt: { ...attempt, batch: repair.targets },
    alsoAllowed: [...(change.alsoAllowed ?? []), ...repair.files],
    parts: [{ files: change.files, targets: repair.targets }],
  };
}
