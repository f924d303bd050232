import pLimit from 'p-limit';
import { EXIT_INFRA } from '../../spec/commands/roles.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { refusedBecause } from '../../state/attempt-result.ts';
import { EXIT, expectedError, messageOf } from '../../sys/errors.ts';
import type { Committer } from '../../sys/git/commit.ts';
import { GitError } from '../../sys/git/git.ts';
import type { Ref } from '../../sys/git/template.ts';
import { copyRefsBack } from '../../sys/git/transfer.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { CapturedChange, Defect } from '../../workspace/capture.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { CheckoutPool } from '../../workspace/pool.ts';
import {
  changeUnder,
  forceIn,
  gatePushes,
  headOf,
  type Push,
  pastPushes,
  takeWaitingPush,
} from '../../workspace/pushes.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Attempt } from '../attempt.ts';
import { resultOfSetback } from '../setback.ts';
import type { VerifyReply } from '../verify-channel.ts';
import type { Isolation } from './isolation.ts';
import { attemptInCheckout } from './relocate.ts';

const FORCE_PUSH = /^git push\b.* (-f\b|--force)/;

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

/** What the gates have against a change. Undefined if they pass it. */
export type PushGates = (attempt: Attempt, change: Required<CapturedChange>) => Promise<Defect | undefined>;

/**
 * `isolation: scratch`: a checkout to work in, for a worker whose result is elsewhere. Nothing lands, but `gates` see
 * each push first. A hook can be skipped, so at the end they also see what has been pushed, and what is checked out.
 */
export function inScratchCheckouts(workspace: Workspace, committer: Committer, gates: PushGates): Isolation {
  const pool = new CheckoutPool(workspace);
  const oneAtATime = pLimit(1);

  async function defectUnder(heads: string[], { clone }: Checkout, attempt: Attempt): Promise<Defect | undefined> {
    for (const head of new Set(heads)) {
      const change = head === clone.commit ? undefined : await changeUnder(clone, committer, head, attempt.signal);
      const defect = change?.files.length ? await gates(attempt, change) : undefined;
      if (defect) return defect;
    }
    return undefined;
  }

  async function defectIn(pushes: Push[], checkout: Checkout, attempt: Attempt): Promise<Defect | undefined> {
    const mayForce = workspace.current.loop.spec.runtime.allow?.some((command) => FORCE_PUSH.test(command));
    const forced = mayForce ? undefined : await forceIn(pushes, checkout.clone, attempt.signal);
    return (
      forced ??
      defectUnder(
        pushes.map(({ after }) => after),
        checkout,
        attempt,
      )
    );
  }

  async function verify(checkout: Checkout, attempt: Attempt): Promise<VerifyReply> {
    const pushes =
      takeWaitingPush(checkout.clone) ?? (await headOf(checkout.clone, attempt.signal)).map((after) => ({ after }));
    try {
      const defect = await defectIn(pushes, checkout, attempt);
      return defect
        ? { exit: EXIT.failed, text: `FAILED: ${defect.why}` }
        : { exit: EXIT.done, text: 'The commits pass every gate.' };
    } catch (error) {
      if (!expectedError(error)) throw error;
      return { exit: EXIT_INFRA, text: `verify could not tell: ${messageOf(error)}` };
    }
  }

  /** How the attempt ends, if the gates refuse what its worker has left. */
  async function refusalOf(checkout: Checkout, attempt: Attempt): Promise<AttemptResult | undefined> {
    const pushed = await defectIn(pastPushes(checkout.clone), checkout, attempt);
    if (pushed) {
      const reason = `The worker has pushed a change past the gates, which refuse it: ${pushed.why}`;
      return { outcome: 'blocked', symptom: pushed.symptom, reason, isRefused: true };
    }
    const left = await defectUnder(await headOf(checkout.clone, attempt.signal), checkout, attempt);
    return left && { outcome: 'failed', symptom: left.symptom, reason: refusedBecause(left.why), isRefused: true };
  }

  return {
    copiesLedger: true,
    async work(worker, attempt) {
      // An interrupted attempt's checkout is gone, and with it whatever its steps checked out.
      attempt.checkpoints.forget();
      const checkout = await pool.take(undefined, attempt).catch(resultOfSetback);
      if ('outcome' in checkout) return { kind: 'stopped', result: checkout };
      try {
        const before = checkout.clone.refs;
        await gatePushes(checkout.clone, attempt.signal);
        const result = await worker.work({
          ...attemptInCheckout(attempt, checkout),
          verify: () => verify(checkout, attempt),
        });
        const refused = await refusalOf(checkout, attempt).catch((error: unknown): AttemptResult => {
          if (!expectedError(error)) throw error;
          return {
            outcome: 'blocked',
            reason: `Its commits cannot be judged: ${oneLine(messageOf(error), 500)}`,
            isRefused: true,
          };
        });
        if (!refused) await oneAtATime(copyBack, checkout, before, attempt);
        return { kind: 'acted', result: refused ?? result };
      } finally {
        pool.giveBack(checkout);
      }
    },
  };
}
