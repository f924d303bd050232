import type { Loop } from '../spec/loop.ts';
import type { Worker } from '../workers/worker.ts';
import { WorktreePool } from './pool.ts';
import { relocate } from './relocate.ts';

/** `isolation: scratch`: a worktree to work in, for a worker whose result is elsewhere. Nothing lands. */
export function inScratchWorktrees(loop: Loop, inner: Worker): Worker {
  const pool = new WorktreePool(loop);
  return {
    async check() {
      await pool.open();
      await inner.check?.();
    },
    work(attempt) {
      // An interrupted attempt's worktree is gone, and with it whatever its steps checked out.
      attempt.checkpoints.forget();
      return pool.lend(attempt, ({ worktree, base }) => inner.work({ ...relocate(attempt, worktree.root), base }));
    },
    async close() {
      pool.close();
      await inner.close?.();
    },
  };
}
