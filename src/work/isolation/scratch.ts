import pLimit from 'p-limit';
import { GitError } from '../../sys/git/git.ts';
import { copyRefsBack } from '../../sys/git/transfer.ts';
import { attemptInCheckout, CheckoutPool } from '../../workspace/pool.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Isolation } from './isolation.ts';

/** `isolation: scratch`: a checkout to work in, for a worker whose result is elsewhere. Nothing lands. */
export function inScratchCheckouts(workspace: Workspace): Isolation {
  const pool = new CheckoutPool(workspace);
  const oneAtATime = pLimit(1);
  return {
    copiesLedger: true,
    async open(attempt) {
      // An interrupted attempt's checkout is gone, and with it whatever its steps checked out.
      attempt.checkpoints.forget();
      const checkout = await pool.take(attempt);
      if ('outcome' in checkout) return checkout;
      const { clone } = checkout;
      const before = clone.refs;
      return {
        attempt: attemptInCheckout(attempt, checkout),
        async capture(result) {
          try {
            const refused = await oneAtATime(() => copyRefsBack(clone, before, attempt.signal));
            if (refused.length > 0)
              attempt.log(
                `[scratch] Not copied to the project, as checked out there, rewritten or shallow: ${refused.join(', ')}\n`,
              );
          } catch (error) {
            if (!(error instanceof GitError)) throw error;
            attempt.log(`[scratch] No branch or tag was copied to the project: ${error.message}\n`);
          }
          return result;
        },
        close: () => pool.giveBack(checkout),
      };
    },
  };
}
