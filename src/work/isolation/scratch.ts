import pLimit from 'p-limit';
import { GitError } from '../../sys/git/git.ts';
import type { Ref } from '../../sys/git/template.ts';
import { copyRefsBack } from '../../sys/git/transfer.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { CheckoutPool } from '../../workspace/pool.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Attempt } from '../attempt.ts';
import { resultOfSetback } from '../setback.ts';
import type { Isolation } from './isolation.ts';
import { attemptInCheckout } from './relocate.ts';

async function copyBack({ clone }: Checkout, before: Ref[], { signal, log }: Attempt): Promise<void> {
  try {
    const refused = await copyRefsBack(clone, before, signal);
    if (refused.length > 0)
      log(`[scratch] Not copied to the project, as checked out there, rewritten or shallow: ${refused.join(', ')}\n`);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    log(`[scratch] No branch or tag was copied to the project: ${error.message}\n`);
  }
}

/** `isolation: scratch`: a checkout to work in, for a worker whose result is elsewhere. Nothing lands. */
export function inScratchCheckouts(workspace: Workspace): Isolation {
  const pool = new CheckoutPool(workspace);
  const oneAtATime = pLimit(1);
  return {
    copiesLedger: true,
    async work(worker, attempt) {
      // An interrupted attempt's checkout is gone, and with it whatever its steps checked out.
      attempt.checkpoints.forget();
      const checkout = await pool.take(undefined, attempt).catch(resultOfSetback);
      if ('outcome' in checkout) return { kind: 'stopped', result: checkout };
      try {
        const before = checkout.clone.refs;
        const result = await worker.work(attemptInCheckout(attempt, checkout));
        await oneAtATime(copyBack, checkout, before, attempt);
        return { kind: 'acted', result };
      } finally {
        pool.giveBack(checkout);
      }
    },
  };
}
