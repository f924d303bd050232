import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { stateFileOf, trailPath } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { indent, printable } from '../text/phrases.ts';
import type { Git } from './git.ts';

const FALLBACK_IDENTITY = ['-c', 'user.name=create-loop', '-c', 'user.email=create-loop@localhost'];

export interface Repository {
  /** The top of the user's working tree, which may be above the loop's root. */
  top: string;
  /** The `.git` folder that all worktrees share. */
  commonFolder: string;
  /** `refs/heads/…`, or empty when HEAD is detached. */
  branch: string;
  /** The arguments that make a commit as this user would. */
  commitTree: string[];
}

export const currentBranch = async (git: Git): Promise<string> => (await git.try('symbolic-ref', '-q', 'HEAD')).stdout;

export const tipOf = (git: Git): Promise<string> => git.run('rev-parse', 'HEAD');

/** `purpose` is what needs the repository, for the message. */
export async function openRepository(git: Git, purpose: string): Promise<Repository> {
  const { stdout, failure } = await git.try(
    'rev-parse',
    '--path-format=absolute',
    '--show-toplevel',
    '--git-common-dir',
    '--verify',
    'HEAD',
  );
  if (failure) {
    throw new UsageError(
      `${purpose} needs a git repository with a commit, and git says:\n${indent(failure)}\n  Commit the project first.`,
    );
  }
  const [top = '', commonFolder = ''] = stdout.split('\n');
  const [branch, identity, signing] = await Promise.all([
    currentBranch(git),
    git.try('var', 'GIT_COMMITTER_IDENT'),
    git.try('config', '--type=bool', 'commit.gpgSign'),
  ]);
  const commitTree = [
    ...(identity.failure ? FALLBACK_IDENTITY : []),
    'commit-tree',
    ...(signing.stdout === 'true' ? ['-S'] : []),
  ];
  return { top: realpathSync(top), commonFolder: commonFolder, branch, commitTree };
}

/** Tracked files that differ from HEAD, relative to the root. What the loop itself writes is left out. */
async function uncommittedFiles(git: Git, { top }: Repository, { root, spec }: Loop): Promise<string[]> {
  const own = [trailPath(spec.loop_slug), stateFileOf(spec)].map((path) => resolve(root, path));
  const entries = await git.names('status', '--porcelain', '-z', '--no-renames', '--untracked-files=no');
  const paths = entries.map((entry) => resolve(top, entry.slice('XY '.length)));
  return paths.filter((path) => !own.includes(path)).map((path) => relative(root, path));
}

export async function refuseDirtyTree(git: Git, repository: Repository, loop: Loop): Promise<void> {
  const files = await uncommittedFiles(git, repository, loop);
  if (files.length === 0) return;
  const shown = [...files.slice(0, 10), ...(files.length > 10 ? [`and ${files.length - 10} more`] : [])];
  throw new UsageError(
    `Changes land on this branch, and these files have uncommitted changes:\n${indent(printable(shown.join('\n')))}\nCommit or stash them first.`,
  );
}

/** Moves the user's branch and files to `commit`. Git refuses if that would touch uncommitted work, and this says why. */
export async function fastForward(git: Git, commit: string): Promise<string | undefined> {
  const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  // It takes a moment, and ending it halfway is the only thing that could leave the checkout in two minds.
  return (await git.with({ outlivesCrash: true }).try('merge', ...flags, commit)).failure;
}
