import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { EXIT, LoopError, UsageError } from '../errors.ts';
import { indent } from '../text/phrases.ts';
import { type Git, GitError } from './git.ts';

export interface Repository {
  /** The top of the user's working tree, which may be above the loop's root. */
  top: string;
  gitFolder: string;
  /** The same, unless the user's checkout is one of several worktrees. */
  commonFolder: string;
  objectFormat: string;
  /** `refs/heads/…`, or empty when HEAD is detached. */
  branch: string;
}

export interface Revision {
  commit: string;
  tree: string;
}

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisect',
};

export const currentBranch = async (git: Git): Promise<string> => (await git.try('symbolic-ref', '-q', 'HEAD')).stdout;

/** The latest commit of the branch that the repository was opened on. */
export async function tipOf(git: Git, { branch }: Pick<Repository, 'branch'>): Promise<Revision> {
  const ref = branch || 'HEAD';
  const log = ['log', '-1', '--no-show-signature', '--encoding=UTF-8', '--format=%H %T', ref, '--'];
  const { stdout, failure } = await git.try(...log);
  if (failure && branch && (await git.try('show-ref', '--verify', '--quiet', branch)).exitCode === 1) {
    const name = branch.replace(/^refs\/heads\//, '');
    throw new LoopError(
      `The branch ${name} has been renamed or deleted, so nothing more lands.\n  Check out the branch to go on from, and run again.`,
      EXIT.needsPerson,
    );
  }
  if (failure) throw new GitError(failure);
  const [commit = '', tree = ''] = stdout.split(' ');
  return { commit, tree };
}

/** `purpose` is what needs the repository, for the message. */
export async function openRepository(git: Git, purpose: string): Promise<Repository> {
  const paths = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const { stdout, failure } = await git.try('rev-parse', ...paths, '--show-object-format', '--verify', 'HEAD');
  if (failure) {
    throw new UsageError(
      `${purpose} needs a git repository with a commit, and git says:\n${indent(failure)}\n  Commit the project first.`,
    );
  }
  const [top = '', gitFolder = '', commonFolder = '', objectFormat = ''] = stdout.split('\n');
  return { top: realpathSync(top), gitFolder, commonFolder, objectFormat, branch: await currentBranch(git) };
}

/** Undefined outside a repository, and before its first commit. */
export function findRepository(git: Git): Promise<Repository | undefined> {
  return openRepository(git, '').catch((error: unknown) =>
    error instanceof UsageError ? undefined : Promise.reject(error),
  );
}

/** The merge, rebase or the like that a person has left half done. */
export function operationUnderWay({ gitFolder }: Repository): string | undefined {
  return Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitFolder, file)))?.[1];
}

/** The absolute paths of the tracked files that differ from HEAD. */
export async function uncommittedFiles(git: Git, { top }: Repository): Promise<string[]> {
  const entries = await git.names(
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=no',
    '--ignore-submodules=all',
  );
  return entries.map((entry) => resolve(top, entry.slice('XY '.length)));
}

/** What git does not track, ignored or not. A folder stands for all that is in it. */
export async function untrackedPaths(git: Git): Promise<string[]> {
  return (await git.names('ls-files', '-z', '--others', '--directory')).map((path) => path.replace(/\/$/, ''));
}
