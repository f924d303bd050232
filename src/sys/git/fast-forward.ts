import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessGone } from '../files/deletable.ts';
import { publish } from '../files/publish.ts';
import { isPresent } from '../files/walk.ts';
import { oneLine } from '../text/phrases.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';
import { currentBranch, operationUnderWay, tipOf } from './repository.ts';

const LOCK_PATIENCE_MS = 60_000;
const RETRY_MS = 200;

export type FastForward =
  { outcome: 'done' | 'tip_moved' | 'branch_changed' } | { outcome: 'busy' | 'refused'; cause: string };

/** What git says, untranslated, when it could not write. It never says so of a merge that it refuses. */
const WRITE_FAILURE =
  /No space left|quota exceeded|File too large|(unable to|couldn't|failed to) write|write error|SIGXFSZ/i;

interface Path {
  path: string;
  isNew: boolean;
}

async function pathsBetween(git: Git, tip: string, commit: string): Promise<Path[]> {
  const fields = await git.names('diff-tree', '-r', '-z', '--name-status', '--no-renames', tip, commit);
  return fields.flatMap((path, index) => (index % 2 ? { path, isNew: fields[index - 1] === 'A' } : []));
}

/** The untracked files that would be overwritten. Git looks for these itself, but not in a sparse checkout. */
async function untrackedInTheWay(git: Git, { top }: Repository, paths: Path[]): Promise<string[]> {
  const present = paths.flatMap(({ path, isNew }) => (isNew && isPresent(join(top, path)) ? path : []));
  return present.length === 0 ? [] : git.names('--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...present);
}

/** Changes whenever the file is written. Undefined if there is no file. */
function stampOf(path: string): string | undefined {
  const stats = unlessGone(() => lstatSync(path, { bigint: true }));
  return stats && !stats.isDirectory() ? `${stats.ino} ${stats.ctimeNs}` : undefined;
}

/** Puts back the files that a merge had written when it failed. They are removed first, to make room. */
async function rollBack(git: Git, { top }: Repository, tip: string, written: Path[]): Promise<void> {
  for (const { path } of written) if (stampOf(join(top, path))) rmSync(join(top, path));
  const names = (paths: Path[]): string[] => paths.map(({ path }) => path);
  const isStaged = !(await git.succeeds('diff-index', '--cached', '--quiet', tip));
  const reset = ['--literal-pathspecs', 'reset', '-q', tip, '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (isStaged) await git.feed(names(written), ...reset);
  await git.feed(names(written.filter(({ isNew }) => !isNew)), 'checkout-index', '--force', '-z', '--stdin');
}

/** Returns why it failed. Then the files are as they were. */
async function merge(
  project: Git,
  repository: Repository,
  { tip, commit, paths }: { tip: string; commit: string; paths: Path[] },
): Promise<string | undefined> {
  const { top, branch, gitFolder } = repository;
  const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  // It takes a moment, and ending it halfway would leave the files and the branch at odds.
  const git = project.with({ cwd: top, signal: undefined, outlivesCrash: true, env: { LC_ALL: 'C' } });
  // Git merges into whichever branch is checked out. Only ours is given a strategy that exists, so any other is refused.
  const onOurBranch = git.with({
    settings: ['pull.twohead=another-branch-is-checked-out'],
    env: { MERGE_OPTIONS: '--strategy=recursive' },
  });
  const options = `--config-env=branch.${branch.slice('refs/heads/'.length) || 'HEAD'}.mergeOptions=MERGE_OPTIONS`;

  const origHeadPath = join(gitFolder, 'ORIG_HEAD');
  const readOrigHead = (): string | undefined => unlessGone(() => readFileSync(origHeadPath, 'utf8'));
  const origHead = readOrigHead();
  const stamps = paths.map(({ path }) => stampOf(join(top, path)));
  const { failure } = await onOurBranch.try(options, 'merge', ...flags, commit);
  if (failure && WRITE_FAILURE.test(failure) && (await tipOf(git, repository)).commit === tip) {
    const written = paths.filter(({ path }, index) => stampOf(join(top, path)) !== stamps[index]);
    await rollBack(git, repository, tip, written);
  }
  // ORIG_HEAD is how a person undoes their own last reset, merge or rebase.
  if (readOrigHead()?.trim() === tip) {
    rmSync(origHeadPath);
    if (origHead !== undefined) publish(origHeadPath, origHead);
  }
  return failure;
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
  const paths = await pathsBetween(git, tip, commit);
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
    const untracked = await untrackedInTheWay(git, repository, paths);
    if (untracked.length > 0)
      return { outcome: 'refused', cause: `untracked files would be overwritten:\n${untracked.join('\n')}` };
    const held = locks.find((lock) => existsSync(lock));
    const failure = held ? `${held} is held` : await merge(project, repository, { tip, commit, paths });
    if (!failure) return { outcome: 'done' };
    // A person may have got in between the look and the merge.
    const changed = await obstacle();
    if (changed) return changed;
    if (WRITE_FAILURE.test(failure)) return { outcome: 'busy', cause: oneLine(failure, 300) };
    if (!held && !/\b(index|HEAD)\.lock\b/.test(failure)) return { outcome: 'refused', cause: failure };
    if (Date.now() > deadline) return { outcome: 'busy', cause: oneLine(failure, 300) };
  }
}
