import { readFileSync, rmSync } from 'node:fs';
import { writePatch } from '../git/trees.ts';
import type { CheckoutFiles } from '../journal/attempt.ts';
import { captureChange } from './capture.ts';
import type { Checkout } from './checkout/checkout.ts';
import { changeFromPatches } from './holding.ts';
import type { Judges } from './judges.ts';
import { applyInCheckout } from './snapshots.ts';

export function checkoutFiles(judges: Judges, checkout: Checkout, signal: AbortSignal): CheckoutFiles {
  const { template, runner } = judges.clean.site;
  return {
    async apply(patchFile) {
      const change = await changeFromPatches(judges, [patchFile], checkout.clone.commit, signal);
      return change !== undefined && applyInCheckout(checkout, change.commit, signal);
    },
    async patch() {
      const never = new AbortController().signal;
      const { change } = await captureChange(checkout, judges.author.committer, 'A change so far', never);
      const file = runner.workspace.newPath('patch-');
      await writePatch(template.git, change.base, change.commit, file);
      const patch = readFileSync(file);
      rmSync(file);
      return patch;
    },
  };
}
