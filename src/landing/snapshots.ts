import pLimit from 'p-limit';
import type { Checkpoints } from '../journal/attempt.ts';
import type { Lease } from './pool.ts';

/** Puts back the files of an interrupted attempt's finished steps. If they no longer apply, its steps start over. */
export async function restoreSnapshot(checkpoints: Checkpoints, { worktree, base }: Lease): Promise<void> {
  const snapshot = checkpoints.snapshot();
  if (!snapshot) return;
  const applies = await worktree.replay(snapshot, base).then(
    (conflicts) => conflicts.length === 0,
    () => false,
  );
  if (applies) return worktree.unstage();
  checkpoints.forget();
  await worktree.reset(base);
}

/** A worktree does not outlive a crash, so each finished step's files are kept as a commit on no branch. */
export function withSnapshots(checkpoints: Checkpoints, { worktree, base }: Lease): Checkpoints {
  const oneAtATime = pLimit(1);
  return {
    ...checkpoints,
    save: (checkpoint) =>
      oneAtATime(async () => {
        // A parallel step can remove a file under git's hands. The step then goes unrecorded, and may run again.
        const snapshot = await worktree.snapshot(base, 'A step has finished').catch(() => undefined);
        if (snapshot) await checkpoints.save({ ...checkpoint, snapshot });
      }),
  };
}
