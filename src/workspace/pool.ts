import type { Purpose } from './checkout.ts';
import { Checkout } from './checkout.ts';
import type { Workspace } from './workspace.ts';

/** The workers' checkouts. They are reused, so that `copy` and `setup` run once for each. */
export class CheckoutPool {
  readonly #workspace: Workspace;
  readonly #free: Checkout[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** A checkout of `commit`, or else of the project's own. */
  async take(commit: string | undefined, purpose: Purpose): Promise<Checkout> {
    const [wanted] = await Promise.all([
      commit ?? this.#workspace.tip(purpose.signal).then((tip) => tip.commit),
      this.#workspace.template.readRefs(),
    ]);
    return Checkout.of(wanted, this.#workspace, this.#free.pop(), purpose);
  }

  giveBack(checkout: Checkout): void {
    this.#free.push(checkout);
  }
}
