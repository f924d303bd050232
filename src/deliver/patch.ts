import type { Judge } from '../judge/judge.ts';
import { mergeBaseOf } from '../sys/git/refs.ts';
import type { Revision } from '../sys/git/repository.ts';
import { mergeTrees, writePatch } from '../sys/git/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Branch, MAIN } from './destination.ts';

/** The user's commit, with what earlier runs have put on the loop's `own` branch unless that conflicts. */
export async function startOfPilot(
  { workspace, committer }: Judge,
  own: Revision | undefined,
  signal: AbortSignal,
): Promise<Revision> {
  const git = workspace.template.git.with({ signal });
  const head = await workspace.tip(signal);
  const fork = own && (await mergeBaseOf(git, head.commit, own.commit));
  const merged = own && fork && (await mergeTrees(git, fork.commit, head.commit, own.commit));
  if (!merged || 'conflicts' in merged || merged.tree === head.tree) return head;
  return { tree: merged.tree, commit: await committer.draft(git, merged.tree, head.commit, 'Earlier runs') };
}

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
