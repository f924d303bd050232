import type { CommandRunner } from '../exec/runner.ts';
import type { CurrentLoop, Isolation } from './isolation.ts';
import { withoutChange } from './isolation.ts';
import { WorktreePool } from './pool.ts';
import { relocate } from './relocate.ts';

/** `isolation: scratch`: a worktree to work in, for a worker whose result is elsewhere. Nothing lands. */
export async function inScratchCheckouts(current: CurrentLoop, runner: CommandRunner): Promise<Isolation> {
  const pool = await WorktreePool.open(current, runner);
  return {
    async open(attempt) {
      // An interrupted attempt's worktree is gone, and with it whatever its steps checked out.
      attempt.checkpoints.forget();
      const lease = await pool.take(attempt);
      if ('outcome' in lease) return lease;
      return withoutChange({ ...relocate(attempt, lease.worktree.root), base: lease.base }, () => pool.giveBack(lease));
    },
    close: () => pool.close(),
  };
}
