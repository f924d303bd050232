import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { UsageError } from '../errors.ts';
import { type ProgramOptions, type ProgramResult, runProgram, tryProgram } from '../exec/program.ts';
import { stateFileOf, trailPath } from '../spec/defaults.ts';
import type { Loop } from '../spec/loop.ts';
import { indent, printable } from '../text/phrases.ts';

// The loop's gates are its checks, so no hook runs; and no background job may be left to hold a lock.
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'rerere.enabled=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'core.fsmonitor=false',
];
const FLAGS = ['--no-optional-locks', ...SETTINGS.flatMap((setting) => ['-c', setting])];

/** Set when create-loop is started from a hook, these would point git at the wrong working tree. */
const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

const FALLBACK_IDENTITY = ['-c', 'user.name=create-loop', '-c', 'user.email=create-loop@localhost'];

export const git = (cwd: string, ...args: string[]): Promise<string> =>
  runProgram('git', [...FLAGS, ...args], { cwd, env });

export function gitWithIndex(index: string, cwd: string, ...args: string[]): Promise<string> {
  return runProgram('git', [...FLAGS, ...args], { cwd, env: { ...env, GIT_INDEX_FILE: index } });
}

export function tryGit(cwd: string, args: string[], options: Partial<ProgramOptions> = {}): Promise<ProgramResult> {
  return tryProgram('git', [...FLAGS, ...args], { cwd, env, ...options });
}

/** For a git command that was given `-z`. */
export const namesFrom = (output: string): string[] => output.split('\0').filter(Boolean);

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

export const currentBranch = async (top: string): Promise<string> =>
  (await tryGit(top, ['symbolic-ref', '-q', 'HEAD'])).stdout;

export const tipOf = ({ top }: Repository): Promise<string> => git(top, 'rev-parse', 'HEAD');

/** `purpose` is what needs the repository, for the message. */
export async function openRepository(root: string, purpose: string): Promise<Repository> {
  const { stdout, failure } = await tryGit(root, [
    'rev-parse',
    '--show-toplevel',
    '--git-common-dir',
    '--verify',
    'HEAD',
  ]);
  if (failure) {
    throw new UsageError(
      `${purpose} needs a git repository with a commit, and git says:\n${indent(failure)}\n  Commit the project first.`,
    );
  }
  const [top = '', commonFolder = ''] = stdout.split('\n');
  const [branch, identity, signing] = await Promise.all([
    currentBranch(top),
    tryGit(top, ['var', 'GIT_COMMITTER_IDENT']),
    tryGit(top, ['config', '--type=bool', 'commit.gpgSign']),
  ]);
  const commitTree = [
    ...(identity.failure ? FALLBACK_IDENTITY : []),
    'commit-tree',
    ...(signing.stdout === 'true' ? ['-S'] : []),
  ];
  return { top: realpathSync(top), commonFolder: resolve(root, commonFolder), branch, commitTree };
}

/** Tracked files that differ from HEAD, relative to the root. What the loop itself writes is left out. */
async function uncommittedFiles({ top }: Repository, { root, spec }: Loop): Promise<string[]> {
  const own = [trailPath(spec.loop_slug), stateFileOf(spec)].map((path) => resolve(root, path));
  const entries = namesFrom(await git(top, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=no'));
  const paths = entries.map((entry) => resolve(top, entry.slice('XY '.length)));
  return paths.filter((path) => !own.includes(path)).map((path) => relative(root, path));
}

export async function refuseDirtyTree(repository: Repository, loop: Loop): Promise<void> {
  const files = await uncommittedFiles(repository, loop);
  if (files.length === 0) return;
  const shown = [...files.slice(0, 10), ...(files.length > 10 ? [`and ${files.length - 10} more`] : [])];
  throw new UsageError(
    `Changes land on this branch, and these files have uncommitted changes:\n${indent(printable(shown.join('\n')))}\nCommit or stash them first.`,
  );
}

/** Moves the user's branch and files to `commit`. Git refuses if that would touch uncommitted work, and this says why. */
export async function fastForward({ top }: Repository, commit: string): Promise<string | undefined> {
  const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  // It takes a moment, and ending it halfway is the only thing that could leave the checkout in two minds.
  return (await tryGit(top, ['merge', ...flags, commit], { outlivesCrash: true })).failure;
}
