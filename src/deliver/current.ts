import type { Loop } from '../spec/loop.ts';
import { UsageError } from '../sys/errors.ts';
import { isBranchLockInUse, withBranchLock } from '../sys/git/branch-lock.ts';
import { fastForward } from '../sys/git/fast-forward.ts';
import type { Git } from '../sys/git/git.ts';
import type { Repository } from '../sys/git/repository.ts';
import { operationUnderWay } from '../sys/git/repository.ts';
import { indent, oneLine, someOf } from '../sys/text/phrases.ts';
import { editedFiles } from '../workspace/uncommitted.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Branch, MAIN } from './destination.ts';

/** `land.to: current`: the branch that the user has checked out, whose files move with it. */
export function currentBranchOf(workspace: Workspace): Branch {
  return {
    name: MAIN,
    tip: (signal) => workspace.tip(signal),
    async accept(from, { commit }, signal) {
      await workspace.copyToProject(commit, signal);
      return fastForward(workspace.template.project, workspace.repository, from, commit, signal);
    },
  };
}

/** Refuses a project in which changes could not land, before anything is written. */
export async function requireLandable(
  git: Git,
  repository: Repository,
  loop: Loop,
  signal: AbortSignal = new AbortController().signal,
): Promise<void> {
  const operation = operationUnderWay(repository);
  if (operation) {
    const abort = operation === 'bisect' ? 'git bisect reset' : `git ${operation} --abort`;
    throw new UsageError(
      `Changes land on this branch, and a ${operation} is under way.\n  Finish it, or end it with "${abort}".`,
    );
  }
  const look = (): Promise<string[]> => editedFiles(git, repository, loop);
  let files = await look();
  // Another loop that is landing changes the files a moment before the branch.
  if (files.length > 0)
    files = await (isBranchLockInUse(repository) ? withBranchLock(repository, signal, look) : look());
  if (files.length === 0) return;
  throw new UsageError(
    `Changes land on this branch, and these files have uncommitted changes:\n${indent(
      someOf(files, 10, (file) => oneLine(file, 200)).join('\n'),
    )}\nCommit or stash them first, or put "land: {to: branch}" under runtime.`,
  );
}
