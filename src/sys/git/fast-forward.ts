import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isPresent } from '../files/walk.ts';
import { oneLine } from '../text/phrases.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';
import { currentBranch, operationUnderWay, tipOf } from './repository.ts';

const LOCK_PATIENCE_MS = 60_000;
const RETRY_MS = 200;

export type FastForward =
  { outcome: 'done' | 'tip_moved' | 'branch_changed' } | { outcome: 'busy' | 'refused'; cause: string };

/** The untracked files that `commit` would overwrite. Git looks for these itself, but not in a sparse checkout. */
async function untrackedInTheWay(git: Git, { top }: Repository, tip: string, commit: string): Promise<string[]> {
  const added = await git.names('diff-tree', '-r', '-z', '--name-only', '--no-renames', '--diff-filter=A', tip, commit);
  const present = added.filter((path) => isPresent(join(top, path)));
  return present.length === 0 ? [] : git.names('--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...present);
}

/** Moves the user's branch and files from `tip` to `commit`. Git refuses if that would touch uncommitted work. */
export async function fastForward(
  project: Git,
  repository: Repository,
  tip: string,
  commit: string,
  signal: AbortSignal,
): Promise<FastForward> {
  const { branch, gitFolder, commonFolder } = repository;
  const git = project.with({ signal });
  const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  // It takes a moment, and ending it halfway is the only thing that could leave the files and the branch at odds.
  const merging = project.with({
    signal: undefined,
    outlivesCrash: true,
    settings: branch ? [`branch.${branch.slice('refs/heads/'.length)}.mergeOptions=`] : [],
  });
  // Git takes the lock of the ref only after it has changed the files, so that one is waited for beforehand.
  const locks = [
    join(gitFolder, 'index.lock'),
    join(gitFolder, 'HEAD.lock'),
    join(commonFolder, `${branch || 'HEAD'}.lock`),
  ];

  const obstacle = async (): Promise<FastForward | undefined> => {
    const operation = operationUnderWay(repository);
    if (operation) return { outcome: 'busy', cause: `a ${operation} is under way in the project` };
    if ((await currentBranch(git)) !== branch) return { outcome: 'branch_changed' };
    return (await tipOf(git, repository)).commit === tip ? undefined : { outcome: 'tip_moved' };
  };

  for (const deadline = Date.now() + LOCK_PATIENCE_MS; ; await sleep(RETRY_MS)) {
    const inTheWay = await obstacle();
    if (inTheWay) return inTheWay;
    const untracked = await untrackedInTheWay(git, repository, tip, commit);
    if (untracked.length > 0)
      return { outcome: 'refused', cause: `untracked files would be overwritten:\n${untracked.join('\n')}` };
    const held = locks.find((lock) => existsSync(lock));
    const failure = held ? `${held} is held` : (await merging.try('merge', ...flags, commit)).failure;
    if (!failure) return { outcome: 'done' };
    // A person may have got in between the look and the merge.
    const changed = await obstacle();
    if (changed) return changed;
    if (!held && !/\b(index|HEAD)\.lock\b/.test(failure)) return { outcome: 'refused', cause: failure };
    if (Date.now() > deadline) return { outcome: 'busy', cause: oneLine(failure, 300) };
  }
}
