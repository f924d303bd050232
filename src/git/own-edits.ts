import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from '../files/deletable.ts';
import type { Clone } from './clone.ts';
import type { Git } from './git.ts';
import { fetchCommits } from './transfer.ts';
import type { Merge } from './trees.ts';
import { mergeTrees } from './trees.ts';

const MERGES = /^commit \(merge\):|: Merge made by /;
const COMMITS = /^(commit|cherry-pick|revert|am)\b|^(rebase|pull)[^:]*\((pick|reword|edit|squash|fixup|continue)\):/;

/**
 * The commits, made by others, that `heads` build on. The reflog tells which commits were made in the clone;
 * anything else that HEAD was moved to, or merged with, is someone else's.
 */
export async function startingPoints(
  heads: string[],
  reflog: string,
  mergedInto: (commit: string) => Promise<string[]>,
): Promise<string[]> {
  const known = new Map<string, string[]>();
  const pointsOf = (commit: string): string[] => known.get(commit) ?? [commit];
  for (const [, before = '', after = '', message = ''] of reflog.matchAll(/^(\w+) (\w+) [^\t\n]*\t(.*)$/gm)) {
    if (MERGES.test(message)) known.set(after, [before, ...(await mergedInto(after))].flatMap(pointsOf));
    else if (COMMITS.test(message)) known.set(after, /^0+$/.test(before) ? [] : pointsOf(before));
  }
  return [...new Set(heads.flatMap(pointsOf))];
}

/** What merging `points` would give, which is what the worker's edits were made to. */
async function combine(git: Git, [first = '', ...others]: string[]): Promise<Merge> {
  let merged: Merge = { tree: first };
  for (const other of others) {
    if ('tree' in merged) merged = await mergeTrees(git, await git.run('merge-base', first, other), merged.tree, other);
  }
  return merged;
}

/**
 * `tree`, less what came from moving HEAD: the commit that the clone was given, with only its user's own edits.
 * Without this, a `git reset --hard HEAD~` would land as the reversal of somebody's commit.
 */
export async function ownEdits(clone: Clone, tree: string, signal: AbortSignal): Promise<Merge> {
  const read = (name: string): string => unlessGone(() => readFileSync(join(clone.gitFolder, name), 'utf8')) ?? '';
  const [reflog, merging] = [read('logs/HEAD'), read('MERGE_HEAD').split('\n').filter(Boolean)];
  if (reflog === '' && merging.length === 0 && read('HEAD').trim() === clone.commit) return { tree };

  const theirs = clone.template.project.with({ signal, env: { GIT_DIR: clone.gitFolder } });
  const head = await theirs.try('rev-parse', '--verify', 'HEAD^{commit}');
  if (head.failure) return { tree };
  const mergedInto = async (commit: string): Promise<string[]> =>
    (await theirs.run('rev-parse', `${commit}^@`)).split('\n').slice(1);
  const points = await startingPoints([head.stdout, ...merging], reflog, mergedInto);
  if (points.every((point) => point === clone.commit)) return { tree };

  // It may have fetched these commits, so they are brought into the store.
  const git = clone.template.git.with({ signal });
  await fetchCommits(git, clone.gitFolder, points);
  const start = await combine(git, points);
  return 'tree' in start ? mergeTrees(git, start.tree, clone.commit, tree) : start;
}
