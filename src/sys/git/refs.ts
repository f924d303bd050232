import type { FastForward } from './fast-forward.ts';
import type { Git } from './git.ts';
import type { Revision } from './repository.ts';

export const HEADS = 'refs/heads/';

export const branchName = (ref: string): string => ref.replace(HEADS, '');

/** Undefined if `name` is no commit. */
export async function revisionOf(git: Git, name: string): Promise<Revision | undefined> {
  const { stdout, failure } = await git.try('rev-parse', `${name}^{commit}`, `${name}^{tree}`, '--');
  const [commit = '', tree = ''] = stdout.split('\n');
  return failure ? undefined : { commit, tree };
}

export const isAncestor = (git: Git, older: string, newer: string): Promise<boolean> =>
  git.succeeds('merge-base', '--is-ancestor', older, newer);

/** Undefined if the two have no history in common, as in a shallow clone. */
export async function mergeBaseOf(git: Git, one: string, other: string): Promise<Revision | undefined> {
  const { stdout, failure } = await git.try('merge-base', one, other);
  return failure ? undefined : revisionOf(git, stdout);
}

/** The folder of the worktree that has `ref` checked out, if one does. */
export async function worktreeWith(git: Git, ref: string): Promise<string | undefined> {
  const lines = await git.run('for-each-ref', '--format=%(refname) %(worktreepath)', ref);
  return (
    lines
      .split('\n')
      .find((line) => line.startsWith(`${ref} `))
      ?.slice(ref.length + 1) || undefined
  );
}

/** Moves a ref that nobody has checked out, unless it is no longer at `from`. An empty `from` makes a new one. */
export async function moveRef(git: Git, ref: string, from: string, to: string): Promise<FastForward> {
  const worktree = await worktreeWith(git, ref);
  if (worktree) return { outcome: 'busy', cause: `it is checked out in ${worktree}. Switch to another branch there` };
  const { failure } = await git.try('update-ref', '-m', 'create-loop', ref, to, from);
  if (!failure) return { outcome: 'done' };
  const now = (await revisionOf(git, ref))?.commit ?? '';
  return now === from ? { outcome: 'busy', cause: failure } : { outcome: 'tip_moved' };
}
