import type { Branch } from '../deliver/destination.ts';
import { relocate } from '../spec/commands/attempt-files.ts';
import type { AttemptResult } from '../state/attempt-result.ts';
import type { Attempt } from '../work/attempt.ts';
import { resultOfSetback } from './broken-setup.ts';
import { Checkout } from './checkout.ts';
import type { Workspace } from './workspace.ts';

/** The workers' checkouts. They are reused, so that `copy` and `setup` run once for each. */
export class CheckoutPool {
  readonly #workspace: Workspace;
  readonly #free: Checkout[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** A checkout of the branch's tip, or how the attempt ends for want of one. */
  async take(attempt: Attempt, branch: Pick<Branch, 'tip'> = this.#workspace): Promise<Checkout | AttemptResult> {
    try {
      const [tip] = await Promise.all([branch.tip(attempt.signal), this.#workspace.template.readRefs()]);
      return await Checkout.of(tip.commit, this.#workspace, this.#free.pop(), attempt);
    } catch (error) {
      return resultOfSetback(error);
    }
  }

  giveBack(checkout: Checkout): void {
    this.#free.push(checkout);
  }
}

/** The attempt as its worker gets it in `checkout`. */
export function attemptInCheckout(attempt: Attempt, { move, root, confinement, clone }: Checkout): Attempt {
  return { ...relocate(attempt, move), cwd: root, confinement, base: clone.commit };
}
