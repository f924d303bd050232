import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from '../files/deletable.ts';
import { removeTree } from '../files/remove.ts';
import { isPresent } from '../files/walk.ts';
import { type Clone, SUBMODULE_MODE } from './clone.ts';
import { type Git, GitError } from './git.ts';
import { untrackedPaths } from './repository.ts';
import { parseRawDiff } from './trees.ts';

/** The files of a clone, as a tree. */
export interface StagedFiles {
  tree: string;
  /** Nested repositories and work inside submodules, which a commit could only point at. */
  leftOut: string[];
  /** What the commit that the clone was given does not track, ignored or not. A folder stands for all that is in it. */
  untracked: string[];
}

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => unlessGone(() => lstatSync(path)));
  if (!a?.isFile() || !b?.isFile() || a.size !== b.size || (a.mode & 0o100) !== (b.mode & 0o100)) return false;
  return readFileSync(one).equals(readFileSync(other));
}

/** Drops the files that still are what git checked out. Git would store some of them anew, only to change their line ends. */
async function reallyChanged(git: Git, top: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const originals = git.runner.temp.newFolder('originals-');
  try {
    await git.feed(paths, 'checkout-index', '--force', `--prefix=${originals}/`, '-z', '--stdin');
    return paths.filter((path) => !isSameFile(join(top, path), join(originals, path)));
  } finally {
    removeTree(originals);
  }
}

/** False once its `.git` has been removed, or replaced by another repository's. */
export const hasOriginalGitFolder = ({ gitFolder }: Clone): boolean =>
  existsSync(join(gitFolder, 'objects/info/alternates'));

/** Ignored files that were added with `git add --force`, and those taken out with `git rm --cached`. */
async function ignoredButChosen(git: Git, clone: Clone): Promise<{ added: string[]; removed: string[] }> {
  const theirIndex = join(clone.gitFolder, 'index');
  const list = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const isUsed = existsSync(theirIndex) && !isSameFile(theirIndex, clone.index);
  const theirGit = git.with({ env: { GIT_INDEX_FILE: theirIndex } });
  const listed = isUsed ? await theirGit.try(...list) : undefined;
  if (!listed || listed.failure) return { added: [], removed: [] };

  const theirs = new Set(listed.stdout.split('\0').filter(Boolean));
  const ours = new Set(await git.names(...list));
  const isFile = (path: string): boolean => unlessGone(() => lstatSync(join(clone.top, path)))?.isDirectory() === false;
  const added = [...theirs].filter((path) => !ours.has(path) && isFile(path));
  const removed = [...ours].filter((path) => !theirs.has(path));
  if (removed.length === 0 || !hasOriginalGitFolder(clone)) return { added, removed: [] };

  // An index that was deleted lacks other files too, and says nothing of what is to be untracked.
  const kept = new Set(await theirGit.names('ls-files', '-z'));
  const isLost = (path: string): boolean => !kept.has(path) && !ours.has(path) && isFile(path);
  return { added, removed: (await git.names('ls-files', '-z')).some(isLost) ? [] : removed };
}

/** Whether a submodule was moved to a commit that the project's copy of it has. */
async function isMovedToKnownCommit(clone: Clone, path: string, signal: AbortSignal): Promise<boolean> {
  const { project, repository } = clone.template;
  const inside = (top: string): Git => project.with({ signal, env: { GIT_DIR: join(top, path, '.git') } });
  const head = await inside(clone.top).try('rev-parse', 'HEAD');
  const before = await clone.git(signal).run('rev-parse', `${clone.commit}:${path}`);
  return !head.failure && head.stdout !== before && inside(repository.top).succeeds('cat-file', '-e', head.stdout);
}

/** Git's output is read as UTF-8, so any other name comes back as that of no file. */
function requireUtf8(top: string, paths: string[]): void {
  const garbled = paths.find((path) => path.includes('\uFFFD') && !isPresent(join(top, path)));
  if (garbled) throw new GitError(`the name of ${garbled} is not valid UTF-8. Give the file another name.`);
}

/** Stores a clone's tracked and unignored files as they stand, committed or not. The clone is not disturbed. */
export function stageFiles(
  clone: Clone,
  isExcluded: (path: string) => boolean,
  signal: AbortSignal,
): Promise<StagedFiles> {
  return clone.withSpareIndex(signal, async (git) => {
    const [differing, untracked] = await Promise.all([
      git.names('diff-files', '-z', '--raw', '--no-renames', '--ignore-submodules=none').then(parseRawDiff),
      untrackedPaths(git),
    ]);
    const chosen = await ignoredButChosen(git, clone);
    const edited: string[] = [];
    const movedSubmodules: string[] = [];
    const leftOut: string[] = [];
    const removed = [...chosen.removed];
    for (const { path, status, mode } of differing) {
      if (status === 'D') removed.push(path);
      else if (mode !== SUBMODULE_MODE) edited.push(path);
      else if (status === 'M' && (await isMovedToKnownCommit(clone, path, signal))) movedSubmodules.push(path);
      else leftOut.push(path);
    }

    requireUtf8(clone.top, [...edited, ...removed]);
    const changed = await reallyChanged(
      git,
      clone.top,
      edited.filter((path) => !chosen.removed.includes(path)),
    );
    await git.feed(removed, 'update-index', '--force-remove', '-z', '--stdin');
    const mayHaveNew = removed.length > 0 || !untracked.every(isExcluded);
    const unignored = (mayHaveNew ? await git.names('ls-files', '-z', '--others', '--exclude-standard') : []).filter(
      (path) => !isExcluded(path.replace(/\/$/, '')),
    );
    // Git lists a nested repository as a folder.
    leftOut.push(...unignored.filter((path) => path.endsWith('/')));
    const added = [
      ...unignored.filter((path) => !path.endsWith('/')),
      ...chosen.added.filter((path) => !isExcluded(path)),
    ];
    requireUtf8(clone.top, added);
    await git.feed([...changed, ...movedSubmodules, ...added], 'update-index', '--add', '--replace', '-z', '--stdin');
    return { tree: await git.run('write-tree'), leftOut, untracked };
  });
}
