import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { publish } from '../sys/files/publish.ts';
import { namesIn } from '../sys/files/read.ts';
import { isInside, type Move } from '../sys/files/relocate.ts';
import { Git } from '../sys/git/git.ts';
import type { Repository } from '../sys/git/repository.ts';
import type { Limits } from '../sys/processes/process-tree.ts';
import { copyEntries, rewritePathsUnder } from './copy.ts';

/** Where a project is. Outside git, its top is its root. */
export type Project = Pick<Repository, 'top'> & Partial<Pick<Repository, 'gitFolder' | 'commonFolder'>>;

/** What a copy of a git folder borrows or does without. */
const NOT_COPIED = /^(objects|lfs|worktrees|commondir|gitdir|create-loop.*)$/;

export async function locateProject(runner: CommandRunner, root: string, signal?: AbortSignal): Promise<Project> {
  const paths = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const { stdout, failure } = await new Git(runner, { cwd: root, signal }).try('rev-parse', ...paths);
  const [top = root, gitFolder, commonFolder] = failure ? [] : stdout.split('\n');
  return { top, gitFolder, commonFolder };
}

/** A repository of its own, even for a linked worktree or a submodule, whose `.git` only names the user's. */
async function copyGitFolder(
  runner: CommandRunner,
  project: Project,
  to: string,
  limits: Required<Limits>,
): Promise<void> {
  const { gitFolder, commonFolder } = project;
  if (!gitFolder || !commonFolder) return;
  for (const from of new Set([commonFolder, gitFolder]))
    await copyEntries(
      runner,
      readdirSync(from).filter((name) => !NOT_COPIED.test(name)),
      { from, to },
      limits,
      { followLinks: true },
    );
  publish(join(to, 'objects/info/alternates'), `${commonFolder}/objects\n`);
  const git = new Git(runner, { cwd: '/', signal: limits.signal });
  for (const key of ['core.worktree', 'core.bare'])
    await git.try('config', '--file', join(to, 'config'), '--unset', key);
}

/** Copies the project as it stands, with its uncommitted and ignored files, and gives the way from it to the copy. */
export async function copyProject(runner: CommandRunner, project: Project, limits: Required<Limits>): Promise<Move> {
  const { top } = project;
  const parent = runner.temp.newFolder('copy-');
  const move = { from: top, to: join(parent, basename(top) || 'project') };
  mkdirSync(move.to);
  // A path such as ../shared must still lead somewhere. The project's `.git` must not seem to be the parent's.
  for (const name of namesIn(dirname(top)))
    if (name !== '.git' && !existsSync(join(parent, name))) symlinkSync(join(dirname(top), name), join(parent, name));
  const names = readdirSync(top).filter(
    (name) => !['.git', '.loop'].includes(name) && !isInside(parent, join(top, name)),
  );
  await copyEntries(runner, names, move, limits);
  for (const name of names) rewritePathsUnder(name, move);
  await copyGitFolder(runner, project, join(move.to, '.git'), limits);
  return move;
}
