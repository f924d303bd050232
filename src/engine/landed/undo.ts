import { basename, resolve } from 'node:path';
import { baseOf, isMergedInto } from '../../deliver/base.ts';
import { landingRef } from '../../deliver/landing-ref.ts';
import type { LoggedCommit } from '../../deliver/messages/history.ts';
import { TRAILER, type Trailer } from '../../deliver/messages/trailers.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import { landOf } from '../../spec/land.ts';
import type { Loop } from '../../spec/loop.ts';
import { ledgerPathOf } from '../../state/ledger/path.ts';
import { Lock } from '../../state/lock.ts';
import { Store } from '../../state/store.ts';
import { LoopError } from '../../sys/errors.ts';
import { withBranchLock } from '../../sys/git/branch-lock.ts';
import { fastForward } from '../../sys/git/fast-forward.ts';
import { Git } from '../../sys/git/git.ts';
import { branchName, mergeBaseOf, moveRef } from '../../sys/git/refs.ts';
import { openRepository, type Revision, tipOf } from '../../sys/git/repository.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import { type Restored, Snapshot } from '../../workspace/snapshot.ts';
import { personName, refuseInsideAttempt, withLedger } from '../overrides.ts';
import { landedCommits } from './commits.ts';
import { choose, gitForTrees, type Project, revertsOn, UNDONE, type UndoOptions, type UndoReport } from './reverts.ts';

export type { UndoOptions, UndoReport };

async function isSquashed(project: Project, own: Revision, base: Revision): Promise<boolean> {
  const fork = await mergeBaseOf(project.git, base.commit, own.commit);
  return fork !== undefined && isMergedInto(gitForTrees(project), fork.commit, own, base);
}

/** Blocks the targets before the branch moves, so that a kill between the two cannot leave them to be done again. */
async function revert(project: Project, commits: LoggedCommit[], ids: string[], ledgerPath: string): Promise<string[]> {
  const { git, loop, repository } = project;
  const ref = await landingRef(git, loop, repository);
  const start = await tipOf(git, { branch: ref });
  const isCurrent = ref === (repository.branch || 'HEAD');
  const base = isCurrent ? undefined : await baseOf(git, start, repository);
  const trailers: Trailer[] = base?.name ? [[TRAILER.base, base.name]] : [];
  // On a branch that has been squashed into its base, a revert would only cancel out, and the base would keep the change.
  const tip = base && (await isSquashed(project, start, base)) ? base : start;
  const made = await revertsOn(project, tip, commits, ids, trailers);
  const record = (row: { outcome: string; reason: string; final?: boolean }): void =>
    withLedger(loop, ledgerPath, (ledger) => {
      for (const target of ids) ledger.append({ target, ...row, by: personName() });
    });
  record(UNDONE);
  const top = made.at(-1);
  if (!top) return made;

  const moved = await (isCurrent
    ? fastForward(git, repository, start.commit, top, new AbortController().signal)
    : moveRef(git, ref, start.commit, top));
  if (moved.outcome === 'done') return made;
  record({ outcome: 'reset', reason: 'Its change could not be undone, and stays.' });
  throw new LoopError(
    `The branch cannot be moved:\n${indent(printable('cause' in moved ? moved.cause : 'It has just changed.'))}\nNothing was undone.`,
  );
}

/** Undefined if the run found nothing uncommitted. */
async function giveBack(
  { git, loop, repository }: Project,
  { run, ids = [] }: UndoOptions,
): Promise<Restored | undefined> {
  const snapshots = Snapshot.all(repository, loop.spec.loop_slug);
  const snapshot = snapshots.findLast(({ folder }) => run === undefined || basename(folder) === run);
  const paths = ids.map((id) => resolve(loop.root, id));
  if (paths.length > 0 || !snapshot) return snapshot?.restore((path) => paths.includes(path));
  return { ...snapshot.restore(() => true), staged: await snapshot.restoreStaged(git) };
}

async function undoLocked(runner: CommandRunner, loop: Loop, options: UndoOptions): Promise<UndoReport> {
  const repository = await openRepository(new Git(runner, { cwd: loop.root }), 'undo');
  const project = { git: new Git(runner, { cwd: repository.top }), loop, repository };
  const uncommitted = loop.spec.runtime.isolation === 'none' ? await giveBack(project, options) : undefined;
  if (uncommitted) return { commits: [], branch: branchName(repository.branch), blocked: [], uncommitted };
  if (landOf(loop.spec).to === 'pull_requests')
    return (await import('./undo-pulls.ts')).undoPulls(project, runner, options);
  const { commits, ids } = await choose(loop, await landedCommits(project.git, loop, repository), options);
  const made = await withBranchLock(repository, new AbortController().signal, () =>
    revert(project, commits, ids, ledgerPathOf(loop, options)),
  );
  const branch = branchName(await landingRef(project.git, loop, repository));
  return { commits: made, branch, blocked: ids };
}

/** Reverts what landed with new commits, all or none, and blocks those targets so that it is not done again. */
export async function undoLoop(loop: Loop, options: UndoOptions = {}): Promise<UndoReport> {
  refuseInsideAttempt(loop, 'undo');
  return withRunner(async (runner) => {
    const lock = await Lock.acquire(new Store(loop.root, loop.spec.loop_slug), runner.temp);
    return undoLocked(runner, loop, options).finally(() => lock.release());
  });
}
