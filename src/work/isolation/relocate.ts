import type { AssignedTarget, Assignment } from '../../spec/commands/attempt-files.ts';
import type { Move } from '../../sys/files/relocate.ts';
import { relocateText, relocateValue } from '../../sys/files/relocate.ts';
import type { Attempt } from '../attempt.ts';

/** The same assignment for a copy of the project, with its paths leading into the copy. */
export function relocate<Given extends Assignment>(assignment: Given, move: Move): Given {
  const { target, batch, evidence } = assignment;
  const moved = (each: AssignedTarget): AssignedTarget => ({ ...each, record: relocateValue(each.record, move) });
  return { ...assignment, target: moved(target), batch: batch?.map(moved), evidence: relocateText(evidence, move) };
}

export function attemptIn(root: string, attempt: Attempt): Attempt {
  return { ...relocate(attempt, { from: attempt.cwd, to: root }), cwd: root };
}
