import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Clone } from './clone.ts';
import type { Git } from './git.ts';
import type { Ref } from './template.ts';
import { readRefs } from './template.ts';

const FETCH = [
  ...['-c', 'protocol.version=2', 'fetch'],
  ...[
    '--quiet',
    '--no-tags',
    '--no-prune',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-write-commit-graph',
  ],
];

/** The variable outranks every setting that limits transports, and replaces the user's own list. */
const FROM_DISK = { env: { GIT_ALLOW_PROTOCOL: 'file' } };

/** Copies commits, with their files, from another repository on this disk. It changes no ref. */
export async function fetchCommits(git: Git, from: string, commits: string[]): Promise<void> {
  await git.with(FROM_DISK).run(...FETCH, from, ...commits);
}

/**
 * Gives the project the tags that were made in a clone, and the branches that were made or moved forward there.
 * Returns the branches that it could not take: those checked out, rewritten, or without their history.
 */
export async function copyRefsBack(
  { template, gitFolder }: Clone,
  before: Ref[],
  signal: AbortSignal,
): Promise<string[]> {
  const project = template.project.with({ signal });
  const known = new Map(before.map(({ name, id }) => [name, id]));
  const isNews = ({ name, id }: Ref): boolean =>
    name.startsWith('refs/heads/') ? known.get(name) !== id : name.startsWith('refs/tags/') && !known.has(name);
  const refs = await readRefs(project.with({ env: { GIT_DIR: gitFolder } }));
  const news = refs.filter(isNews);
  if (news.length === 0) return [];
  const largeFiles = join(gitFolder, 'lfs/objects');
  // A fetch brings only the pointers to files in LFS.
  if (existsSync(largeFiles))
    cpSync(largeFiles, join(template.lfsStorage, 'objects'), { recursive: true, force: false });
  // Without `+`, git itself refuses to rewrite a ref, or to move a branch that any worktree has checked out.
  for (const { name } of news) await project.with(FROM_DISK).try(...FETCH, gitFolder, `${name}:${name}`);
  // The exit code would not do: it is 0 for a shallow branch that git has passed over.
  const taken = new Map((await readRefs(project)).map(({ name, id }) => [name, id]));
  return news.filter(({ name, id }) => taken.get(name) !== id).map(({ name }) => name);
}
