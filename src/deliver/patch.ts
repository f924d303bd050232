import type { Revision } from '../sys/git/repository.ts';
import { writePatch } from '../sys/git/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Branch, MAIN } from './destination.ts';

/** For a pilot: a branch that no ref names. All that it leaves is one patch, of everything that passed. */
export function heldBackBranch(workspace: Workspace, start: Revision, patch: string): Branch {
  let tip = start;
  return {
    name: MAIN,
    isTrial: true,
    tip: async () => tip,
    async accept(_, to, signal) {
      await writePatch(workspace.template.git.with({ signal }), start.commit, to.commit, patch);
      tip = to;
      return { outcome: 'done' };
    },
  };
}
