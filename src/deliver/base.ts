import type { Git } from '../sys/git/git.ts';
import { branchName, HEADS, isAncestor, revisionOf } from '../sys/git/refs.ts';
import { type Repository, type Revision, tipOf } from '../sys/git/repository.ts';
import { mergeTrees } from '../sys/git/trees.ts';
import { type LoggedCommit, readCommits, trailersOf } from './messages/history.ts';
import { TRAILER } from './messages/trailers.ts';

/** The branch that a loop's own follows. The name is empty for a detached HEAD. */
export type BaseBranch = Revision & { name: string };

/** The branch that `own` started from, even if the user has switched to another since. */
export async function baseOf(git: Git, own: Revision | undefined, current: Repository): Promise<BaseBranch> {
  const ahead = own ? await readCommits(git, own.commit, '--not', current.branch || 'HEAD') : [];
  const name = trailersOf(ahead.slice(-1), TRAILER.base)[0] ?? '';
  const recorded = name ? await revisionOf(git, HEADS + name) : undefined;
  return recorded ? { ...recorded, name } : { ...(await tipOf(git, current)), name: branchName(current.branch) };
}

/**
 * The commit that the branch `name` started from, if the base no longer has it: the user has amended or rebased it, or
 * has switched branches before anything landed. What lies under it is then no person's work on this branch.
 */
export async function formerBaseOf(
  git: Git,
  name: string,
  own: Revision,
  base: BaseBranch,
): Promise<string | undefined> {
  const ahead = await readCommits(git, `${base.commit}..${own.commit}`);
  const first = ahead.findIndex((commit) => trailersOf([commit], TRAILER.verified).length > 0);
  const start = (first < 0 ? ahead : ahead.slice(0, first)).at(-1)?.commit;
  if (!start) return undefined;
  const { stdout: forkPoint } = await git.try('merge-base', '--fork-point', HEADS + base.name, own.commit);
  if (forkPoint && (await isAncestor(git, start, forkPoint))) return start;
  const holders = await git.run('for-each-ref', '--format=%(refname)', `--contains=${start}`, HEADS);
  return first < 0 && holders.split('\n').some((ref) => ref !== HEADS + name) ? start : undefined;
}

/** Whether `base` has all that `own` has changed since `fork`, as after a squash. */
export async function isMergedInto(
  git: Git,
  fork: string,
  own: Pick<Revision, 'commit'>,
  base: Revision,
): Promise<boolean> {
  const merged = await mergeTrees(git, fork, base.commit, own.commit);
  return 'tree' in merged && merged.tree === base.tree;
}

/** Leaves out each commit that `undo` has reverted, along with its revert. */
export function lessUndone(commits: LoggedCommit[]): LoggedCommit[] {
  const undone = new Set(
    trailersOf(commits, TRAILER.reverts).filter((id) => commits.some(({ commit }) => commit === id)),
  );
  return commits.filter((each) => ![each.commit, ...trailersOf([each], TRAILER.reverts)].some((id) => undone.has(id)));
}
