import { fastForward } from '../sys/git/fast-forward.ts';
import type { CheckoutSite } from '../workspace/workspace.ts';
import { type Branch, MAIN } from './destination.ts';

/** `land.to: current`: the branch that the user has checked out, whose files move with it. */
export function currentBranchOf(site: CheckoutSite): Branch {
  return {
    name: MAIN,
    tip: (signal) => site.tip(signal),
    async advance(from, { commit }, signal) {
      await site.copyToProject(commit, signal);
      return fastForward(site.template.project, site.repository, from, commit, signal);
    },
  };
}
