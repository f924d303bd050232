import { relocate } from '../../spec/commands/attempt-files.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import type { Attempt } from '../attempt.ts';

export function attemptIn(root: string, attempt: Attempt): Attempt {
  return { ...relocate(attempt, { from: attempt.cwd, to: root }), cwd: root };
}

/** The attempt as its worker gets it in `checkout`. */
export function attemptInCheckout(attempt: Attempt, { move, root, confinement, clone }: Checkout): Attempt {
  return { ...relocate(attempt, move), cwd: root, confinement, base: clone.commit };
}
