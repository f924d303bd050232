import { landOf } from '../../spec/land.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { hasRunToEnd, isOffered, refusedBecause } from '../../state/attempt-result.ts';
import { codeOf, expectedError, messageOf, OutageError } from '../../sys/errors.ts';
import type { Committer } from '../../sys/git/commit.ts';
import { HEADS } from '../../sys/git/refs.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { captureChange, changeFromPatches, defectIn, patchBetween } from '../../workspace/capture.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { omissionsIn, withOmissions } from '../../workspace/omissions.ts';
import { CheckoutPool } from '../../workspace/pool.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Attempt, CheckoutFiles } from '../attempt.ts';
import { isBrokenSetup, resultOfSetback } from '../setback.ts';
import type { Worker } from '../workers/worker.ts';
import type { Changed, Examiner, Isolation, Stopped, Worked } from './isolation.ts';
import { attemptInCheckout } from './relocate.ts';
import { applyInCheckout, withSnapshots } from './snapshots.ts';

/** `isUnreadable` marks a checkout that has gone, or whose change could not be captured. */
type Outcome = Worked & { isUnreadable?: boolean };

/** `isolation: worktree`: each attempt works in a private clone, and returns its edits as a change. */
export class InCheckouts implements Isolation {
  readonly copiesLedger = true;
  readonly #workspace: Workspace;
  readonly #committer: Committer;
  readonly #pool: CheckoutPool;

  constructor(workspace: Workspace, committer: Committer) {
    this.#workspace = workspace;
    this.#committer = committer;
    this.#pool = new CheckoutPool(workspace);
  }

  /**
   * Something else may be at work in the temporary folder. So a fault of the checkout counts only if it happens twice,
   * and nothing counts once that folder has been emptied.
   */
  async work(worker: Worker, attempt: Attempt, examine?: Examiner): Promise<Worked> {
    const { template } = this.#workspace;
    const { remakes } = template;
    // The judge or another attempt may have noticed first, and made the template anew.
    const wasEmptied = (): boolean => !template.exists() || template.remakes > remakes;
    for (let isLast = attempt.person !== undefined; ; isLast = true) {
      try {
        const { isUnreadable, ...worked } = await this.#work(worker, attempt, examine);
        if (wasEmptied()) break;
        if (isLast || !(isUnreadable || isBrokenSetup(worked.result))) return worked;
      } catch (error) {
        if (attempt.signal.aborted || !expectedError(error)) throw error;
        if (wasEmptied()) break;
        if (isLast) throw error;
      }
      attempt.log('[landing] Its checkout failed, so it starts once more.\n');
    }
    const outage = new OutageError('Something emptied TMPDIR. Set it to a folder that is left alone.');
    return { kind: 'stopped', result: resultOfSetback(outage) };
  }

  async #work(worker: Worker, attempt: Attempt, examine?: Examiner): Promise<Outcome> {
    const { base, checkpoints, signal } = attempt;
    const checkout = await this.#pool.take(base, attempt).catch(resultOfSetback);
    if ('outcome' in checkout) return { kind: 'stopped', result: checkout };
    try {
      // Otherwise `git diff main` would show the queued changes, and `git checkout main` would drop them.
      checkout.clone.moveBranch(this.#landingBranch);
      // If the files of finished steps no longer apply, the steps start over.
      const earlier = attempt.startFrom ?? checkpoints.snapshot();
      if (earlier && !(await applyInCheckout(checkout, earlier, signal))) checkpoints.forget();
      const result = await this.#workspace.activity.work(signal, (rest) =>
        worker.work({
          ...attemptInCheckout(attempt, checkout),
          checkpoints: withSnapshots(attempt, checkout, this.#workspace.store, this.#committer),
          checkout: this.#filesOf(checkout, signal),
          verify:
            examine && (() => rest(() => examine(() => this.#capture(attempt, checkout, { outcome: 'finished' })))),
        }),
      );
      return await this.#captureOrFail(attempt, checkout, result);
    } finally {
      this.#pool.giveBack(checkout);
    }
  }

  get #landingBranch(): string {
    const { to, branch } = landOf(this.#workspace.current.loop.spec);
    return to === 'current' ? this.#workspace.repository.branch : HEADS + branch;
  }

  #filesOf(checkout: Checkout, signal: AbortSignal): CheckoutFiles {
    const { git } = this.#workspace.template;
    return {
      apply: async (patchFile) => {
        const change = await changeFromPatches(git.with({ signal }), this.#committer, checkout.clone.commit, [
          patchFile,
        ]);
        return change !== undefined && applyInCheckout(checkout, change.commit, signal);
      },
      patch: async () => {
        const never = new AbortController().signal;
        const { change } = await captureChange(checkout, this.#committer, 'A change so far', never);
        return patchBetween(git, change.base, change.commit);
      },
    };
  }

  /** One attempt's mess fails that attempt, and never the run. */
  async #captureOrFail(attempt: Attempt, checkout: Checkout, result: AttemptResult): Promise<Outcome> {
    const failed = (symptom: string, reason?: string): Outcome => ({
      kind: 'stopped',
      isUnreadable: hasRunToEnd(result),
      result: hasRunToEnd(result) ? { ...result, outcome: 'failed', symptom, reason } : result,
    });
    if (!checkout.exists()) return failed('the worker removed its checkout');
    try {
      return await this.#capture(attempt, checkout, result);
    } catch (error) {
      if (!expectedError(error) || codeOf(error) === 'EMFILE') throw error;
      return failed(
        'its change cannot be captured',
        `Its change cannot be captured: ${oneLine(messageOf(error), 500)}`,
      );
    }
  }

  async #capture(
    { target, signal, log }: Attempt,
    checkout: Checkout,
    result: AttemptResult,
  ): Promise<Changed | Stopped> {
    this.#workspace.store.restore();
    const capture = await captureChange(checkout, this.#committer, `A change to ${oneLine(target.id, 200)}`, signal);
    const { change, leftOut } = capture;
    for (const path of leftOut) log(`[landing] Left out, as a repository of its own: ${oneLine(path)}\n`);
    const omissions = omissionsIn(checkout, capture);
    const patch =
      change.files.length > 0 && (await patchBetween(this.#workspace.template.git, change.base, change.commit));
    if (!patch) {
      const reason = hasRunToEnd(result) ? withOmissions(result.reason, target.id, omissions) : result.reason;
      return { kind: 'stopped', result: { ...result, reason } };
    }
    if (!isOffered(result)) return { kind: 'stopped', result, patch };
    const defect = capture.defect ?? defectIn(patch.toString(), this.#workspace);
    if (!defect) return { kind: 'changed', result, change, patch, omissions };
    return {
      kind: 'stopped',
      result: { outcome: 'failed', symptom: defect.symptom, reason: refusedBecause(defect.why) },
      patch,
    };
  }
}
