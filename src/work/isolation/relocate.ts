import { relocate } from '../../spec/commands/attempt-files.ts';
import type { Attempt } from '../attempt.ts';

export function attemptIn(root: string, attempt: Attempt): Attempt {
  return { ...relocate(attempt, { from: attempt.cwd, to: root }), cwd: root };
}
