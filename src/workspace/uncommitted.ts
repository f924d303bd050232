import { dirname, relative, resolve } from 'node:path';
import { stateFileOf, trailPath } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { ownFiles } from '../spec/own-files.ts';
import type { Git } from '../sys/git/git.ts';
import type { Repository } from '../sys/git/repository.ts';
import { openRepository, uncommittedFiles } from '../sys/git/repository.ts';

/** What differs from `base` in the checkout at `cwd`, relative to it. A loop that is not committed yet is no change. */
export async function changedFiles(
  git: Git,
  loop: Loop,
  purpose: string,
  { cwd = loop.root, base = 'HEAD' } = {},
): Promise<string[]> {
  const { top } = await openRepository(git.with({ cwd }), purpose);
  const listed = async (...args: string[]): Promise<string[]> =>
    (await git.with({ cwd: top }).names(...args)).map((name) => relative(cwd, resolve(top, name)));
  const tracked = await listed('diff', '-z', '--name-only', '--no-renames', base, '--');
  const untracked = await listed('ls-files', '-z', '--others', '--exclude-standard');
  const own = ownFiles(loop);
  return [...tracked, ...untracked.filter((file) => !own.includes(file))]
    .filter((file) => file !== trailPath(loop.spec.loop_slug))
    .sort();
}

/** Whether a path is the loop's ledger or a trail. Another loop's trail is no more a person's change than this one's is. */
export function isBookkeeping({ root, spec }: Loop, path: string): boolean {
  const trails = dirname(resolve(root, trailPath(spec.loop_slug)));
  return path === resolve(root, stateFileOf(spec)) || (dirname(path) === trails && path.endsWith('.tsv'));
}

/** The tracked files that a person has edited and not committed, relative to the root. */
export async function editedFiles(git: Git, repository: Repository, loop: Loop): Promise<string[]> {
  const paths = await uncommittedFiles(git, repository);
  return paths.filter((path) => !isBookkeeping(loop, path)).map((path) => relative(loop.root, path));
}
