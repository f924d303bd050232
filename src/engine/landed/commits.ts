import { relative, resolve } from 'node:path';
import { landingRef } from '../../deliver/landing-ref.ts';
import { type LoggedCommit, readCommits, trailersOf } from '../../deliver/messages/history.ts';
import { TRAILER } from '../../deliver/messages/trailers.ts';
import type { Loop } from '../../spec/loop.ts';
import { replayJournal } from '../../state/journal/replay.ts';
import { Store } from '../../state/store.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import type { Repository } from '../../sys/git/repository.ts';
import type { FileChange } from '../../sys/git/trees.ts';
import { oneLine } from '../../sys/text/phrases.ts';

/** A loop's fixes, oldest first. They are found by their trailers, which outlive both a rebase and the pruning of runs. */
export async function landedCommits(git: Git, loop: Loop, repository: Repository): Promise<LoggedCommit[]> {
  const { loop_slug: slug } = loop.spec;
  const refs = [await landingRef(git, loop, repository), `--glob=refs/loop/${slug}/*`];
  const commits = await readCommits(git, '--no-merges', `--grep=^${TRAILER.loop}: ${slug}$`, ...refs);
  return commits.filter((commit) => trailersOf([commit], TRAILER.reverts).length === 0);
}

export const targetsOfCommit = (commit: LoggedCommit): string[] => trailersOf([commit], TRAILER.target);

export const commitsFor = (commits: LoggedCommit[], id: string): LoggedCommit[] =>
  commits.filter((commit) => targetsOfCommit(commit).includes(oneLine(id)));

/** Those of one run. The default is the last that was allowed to write. */
export async function commitsOfRun(
  commits: LoggedCommit[],
  { root, spec }: Loop,
  wanted?: string,
): Promise<{ run: string; commits: LoggedCommit[] }> {
  const store = new Store(root, spec.loop_slug);
  const named = (run: string): LoggedCommit[] =>
    commits.filter((commit) => trailersOf([commit], TRAILER.run).includes(run));
  for (const run of store
    .runs()
    .reverse()
    .filter((each) => wanted === undefined || each === wanted)) {
    const { opening, targets } = await replayJournal(store.journalPath(run));
    if (opening?.write_mode !== 'worker_owned_writes' && !wanted) continue;
    // An older release wrote no trailer for the run.
    const journalled = new Set([...targets.values()].map(({ commit }) => commit));
    const own = new Set(named(run));
    return { run, commits: commits.filter((each) => own.has(each) || journalled.has(each.commit)) };
  }
  const run = wanted ?? trailersOf(commits.slice(-1), TRAILER.run)[0];
  if (run && named(run).length > 0) return { run, commits: named(run) };
  throw new UsageError(
    wanted
      ? `${spec.loop_slug} has no run "${oneLine(wanted)}".\n  A commit names its run in the trailer ${TRAILER.run}.`
      : `${spec.loop_slug} has not run yet, so nothing has landed.`,
  );
}

/** The files of a commit that are for `ids`. Undefined if it is also for other targets, and its files do not say whose they are. */
export function filesOfTargets(
  commit: LoggedCommit,
  files: FileChange[],
  ids: string[],
  { root }: Loop,
  { top }: Repository,
): FileChange[] | undefined {
  const all = targetsOfCommit(commit);
  const wanted = new Set(ids.map((id) => oneLine(id)));
  if (all.every((id) => wanted.has(id))) return files;
  const ownerOf = ({ path }: FileChange): string => relative(root, resolve(top, path));
  return files.every((file) => all.includes(ownerOf(file)))
    ? files.filter((file) => wanted.has(ownerOf(file)))
    : undefined;
}
