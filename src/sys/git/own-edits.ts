import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from '../files/deletable.ts';
import { type Clone, SUBMODULE_MODE } from './clone.ts';
import type { Git } from './git.ts';
import { parseReflog, type ReflogEntry, startingPoints } from './reflog.ts';
import { hasOriginalGitFolder } from './stage.ts';
import { fetchCommits } from './transfer.ts';
import type { Merge } from './trees.ts';
import { diffTrees, mergeTrees } from './trees.ts';

/** What merging `points` would give, which is what the worker's edits were made to. */
async function combine(git: Git, [first = '', ...others]: string[]): Promise<Merge> {
  let merged: Merge = { tree: first };
  for (const other of others) {
    if ('tree' in merged) merged = await mergeTrees(git, await git.run('merge-base', first, other), merged.tree, other);
  }
  return merged;
}

/** Whether, where `one` and `other` differ, `tree` has some file as `one` does and none as `other` does. */
async function takesAfter(git: Git, tree: string, one: string, other: string): Promise<boolean> {
  const paths = async (from: string, to: string): Promise<string[]> =>
    (await diffTrees(git, from, to))
      // Moving HEAD leaves a submodule where it was, so it is no evidence.
      .filter(({ mode, modeBefore }) => ![mode, modeBefore].includes(SUBMODULE_MODE))
      .map(({ path }) => path);
  const [telling, unlikeOne, unlikeOther] = await Promise.all([
    paths(one, other),
    paths(one, tree),
    paths(other, tree),
  ]);
  const isAnyKept = (changed: Set<string>): boolean => telling.some((path) => !changed.has(path));
  return isAnyKept(new Set(unlikeOne)) && !isAnyKept(new Set(unlikeOther));
}

/** For commits that the reflog missed, such as another worktree's: the commits of the project's that they build on. */
async function projectCommitsUnder(theirs: Git, clone: Clone, points: string[]): Promise<string[]> {
  const input = [clone.commit, ...clone.refs.map(({ id }) => id)].map((id) => `^${id}\n`).join('');
  const found: string[] = [];
  for (const point of points) {
    const listed = await theirs.with({ input }).run('rev-list', '--boundary', '--stdin', point);
    found.push(...(listed === '' ? [point] : (listed.match(/(?<=^-)\w+/gm) ?? [])));
  }
  return [...new Set(found)];
}

/** The commits of others that `heads` build on. Undefined if that is only what the clone was given. */
async function othersUnder(
  clone: Clone,
  theirs: Git,
  git: Git,
  reflog: ReflogEntry[],
  heads: string[],
): Promise<string[] | undefined> {
  const isGiven = (points: string[]): boolean => points.every((point) => point === clone.commit);
  const mergedInto = async (commit: string): Promise<string[]> =>
    (await theirs.run('rev-parse', `${commit}^@`)).split('\n').slice(1);
  let points = await startingPoints(heads, reflog, mergedInto);
  // If it fetched nothing, every commit that the project lacks is its own.
  if (!isGiven(points) && !existsSync(join(clone.gitFolder, 'FETCH_HEAD')))
    points = await projectCommitsUnder(theirs, clone, points);
  if (isGiven(points)) return undefined;

  // It may have fetched these commits, so they are brought into the store.
  await fetchCommits(git, clone.gitFolder, points);
  return points;
}

/** What the files were at `heads`, less the worker's own commits. Undefined if that is what the clone was given. */
async function startOf(
  clone: Clone,
  theirs: Git,
  git: Git,
  reflog: ReflogEntry[],
  heads: string[],
): Promise<Merge | undefined> {
  const points = await othersUnder(clone, theirs, git, reflog, heads);
  return points && combine(git, points);
}

/** Brings `head` into the store, and gives the commit that it builds on and the tree that it would have without the worker's commits. */
export async function withoutOwnCommits(
  clone: Clone,
  head: string,
  signal: AbortSignal,
): Promise<{ parent: string; tree: string }> {
  const { template, gitFolder } = clone;
  const git = template.git.with({ signal });
  const theirs = template.project.with({ signal, env: { GIT_DIR: gitFolder } });
  const reflog = parseReflog(unlessGone(() => readFileSync(join(gitFolder, 'logs/HEAD'), 'utf8')) ?? '');
  await fetchCommits(git, gitFolder, [head]);
  const points = (await othersUnder(clone, theirs, git, reflog, [head])) ?? [clone.commit];
  const [parent] = points as [string];
  const merged = await combine(git, points);
  // The worker has settled a conflict, and its edits cannot be told from those that it merged. So all count as its own.
  return { parent, tree: await git.run('rev-parse', `${'tree' in merged ? merged.tree : parent}^{tree}`) };
}

/**
 * `tree`, less what came from moving HEAD: the commit that the clone was given, with only its user's own edits.
 * Without this, a `git reset --hard HEAD~` would land as the reversal of somebody's commit.
 */
export async function ownEdits(clone: Clone, tree: string, signal: AbortSignal): Promise<Merge> {
  const { commit: given, template, gitFolder } = clone;
  const git = template.git.with({ signal });
  const editsSince = (start: string): Promise<Merge> => mergeTrees(git, start, given, tree);

  if (!hasOriginalGitFolder(clone)) {
    // Its moves are lost, so only the files can show that the last commit was undone.
    const parent = await git.try('rev-parse', '--verify', `${given}^`);
    return !parent.failure && (await takesAfter(git, tree, parent.stdout, given))
      ? editsSince(parent.stdout)
      : { tree };
  }

  const read = (name: string): string => unlessGone(() => readFileSync(join(gitFolder, name), 'utf8')) ?? '';
  const [reflog, merging] = [parseReflog(read('logs/HEAD')), read('MERGE_HEAD').split('\n').filter(Boolean)];
  if (reflog.length === 0 && merging.length === 0 && read('HEAD').trim() === given) return { tree };

  const theirs = template.project.with({ signal, env: { GIT_DIR: gitFolder } });
  const current = await theirs.try('rev-parse', '--verify', 'HEAD^{commit}');
  const head = current.failure ? (reflog.at(-1)?.after ?? given) : current.stdout;
  const start = await startOf(clone, theirs, git, reflog, [head, ...merging]);
  if (start && 'conflicts' in start) return start;

  // A soft reset moves HEAD and leaves the files, and the reflog does not say which kind a reset was.
  for (const { before, after, message } of reflog.toReversed()) {
    if (!message.startsWith('reset:') || before === undefined || before === after) continue;
    const left = await startOf(clone, theirs, git, reflog, [before]);
    if (left && 'tree' in left && (await takesAfter(git, tree, left.tree, start?.tree ?? given)))
      return editsSince(left.tree);
  }
  if (!start) return { tree };

  // Likewise, the files may still be those that it was given.
  const edits = await editsSince(start.tree);
  const wasSoft = 'conflicts' in edits && !template.isSparse && (await takesAfter(git, tree, given, start.tree));
  return wasSoft ? { tree } : edits;
}
