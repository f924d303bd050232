import { readFileSync, rmSync } from 'node:fs';
import { changeFromPatches } from '../../engine/approval/holding.ts';
import type { Judges } from '../../judge/judges.ts';
import { writePatch } from '../../sys/git/trees.ts';
import { captureChange } from '../../workspace/capture.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import type { CheckoutFiles } from '../attempt.ts';
import { applyInCheckout } from './snapshots.ts';

export function checkoutFiles(judges: Judges, checkout: Checkout, signal: AbortSignal): CheckoutFiles {
  const { template, runner } = judges.clean.workspace;
  return {
    async apply(patchFile) {
      const change = await changeFromPatches(judges, [patchFile], checkout.clone.commit, signal);
      return change !== undefined && applyInCheckout(checkout, change.commit, signal);
    },
    async patch() {
      const never = new AbortController().signal;
      const { change } = await captureChange(checkout, judges.author.committer, 'A change so far', never);
      const file = runner.temp.newPath('patch-');
      await writePatch(template.git, change.base, change.commit, file);
      const patch = readFileSync(file);
      rmSync(file);
      return patch;
    },
  };
}
