import { fastForward } from '../sys/git/fast-forward.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Branch, MAIN } from './destination.ts';

/** `land.to: current`: the branch that the user has checked out, whose files move with it. */
export function currentBranchOf(workspace: Workspace): Branch {
  return {
    name: MAIN,
    tip: (signal) => workspace.tip(signal),
    async advance(from, { commit }, signal) {
      await workspace.copyToProject(commit, signal);
      return fastForward(workspace.template.project, workspace.repository, from, commit, signal);
    },
  };
}
