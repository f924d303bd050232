import { basename, resolve } from 'node:path';
import { baseOf, isMergedInto } from '../../deliver/base.ts';
import type { LoggedCommit } from '../../deliver/messages/history.ts';
import { composeMessage } from '../../deliver/messages/message.ts';
import { hasConventionalHistory, styleOf } from '../../deliver/messages/style.ts';
import { TRAILER, type Trailer } from '../../deliver/messages/trailers.ts';
import { type CommandRunner, withRunner } from '../../spec/commands/runner.ts';
import { landOf } from '../../spec/land.ts';
import type { Loop } from '../../spec/loop.ts';
import { idPart } from '../../state/identity.ts';
import { type LedgerChoice, ledgerPathOf } from '../../state/ledger/path.ts';
import { Lock } from '../../state/lock.ts';
import { Store } from '../../state/store.ts';
import { LoopError, UsageError } from '../../sys/errors.ts';
import { withBranchLock } from '../../sys/git/branch-lock.ts';
import { Committer } from '../../sys/git/commit.ts';
import { fastForward } from '../../sys/git/fast-forward.ts';
import { Git } from '../../sys/git/git.ts';
import { mergeBaseOf, moveRef } from '../../sys/git/refs.ts';
import { openRepository, type Repository, type Revision, tipOf } from '../../sys/git/repository.ts';
import { diffTrees, mergeTrees, treeWith } from '../../sys/git/trees.ts';
import { didYouMean, indent, oneLine, printable, someOf } from '../../sys/text/phrases.ts';
import { type Restored, Snapshot } from '../../workspace/snapshot.ts';
import { personName, refuseInsideAttempt, withLedger } from '../overrides.ts';
import { commitsFor, commitsOfRun, filesOfTargets, landedCommits, landingRef, targetsOfCommit } from './commits.ts';

export interface UndoOptions extends LedgerChoice {
  /** The default is every target of the run. */
  ids?: string[];
  /** The default is the last run, or with `ids`, any. */
  run?: string;
}

export interface UndoReport {
  /** The new commits. None is made for a change that had been reverted already. */
  commits: string[];
  /** The branch that has them. */
  branch: string;
  blocked: string[];
  /** With `isolation: none`: what became of the files that were uncommitted before the run. Paths are absolute. */
  uncommitted?: Restored;
}

interface Project {
  git: Git;
  loop: Loop;
  repository: Repository;
}

async function choose(
  { git, loop, repository }: Project,
  options: UndoOptions,
): Promise<{ commits: LoggedCommit[]; ids: string[] }> {
  const all = await landedCommits(git, loop, repository);
  const given = options.ids?.map((id) => idPart(id, loop.root) ?? id) ?? [];
  const { run, commits } =
    given.length === 0 || options.run ? await commitsOfRun(all, loop, options.run) : { run: undefined, commits: all };
  if (given.length === 0) {
    if (commits.length > 0) return { commits, ids: [...new Set(commits.flatMap(targetsOfCommit))] };
    throw new UsageError(`Nothing landed in run ${run}.\n  Name a target, or an earlier run with --run.`);
  }
  const unknown = given.find((id) => commitsFor(commits, id).length === 0);
  if (unknown !== undefined)
    throw new UsageError(
      `No commit has landed for "${oneLine(unknown)}".${didYouMean(unknown, commits.flatMap(targetsOfCommit))}\nNothing was undone.`,
    );
  const chosen = new Set(given.flatMap((id) => commitsFor(commits, id)));
  return { commits: commits.filter((commit) => chosen.has(commit)), ids: given };
}

/** Trees are merged in a temporary folder, from where git would not find the repository. */
const gitForTrees = ({ git, repository }: Project): Git => git.with({ env: { GIT_DIR: repository.gitFolder } });

async function isSquashed(project: Project, own: Revision, base: Revision): Promise<boolean> {
  const fork = await mergeBaseOf(project.git, base.commit, own.commit);
  return fork !== undefined && isMergedInto(gitForTrees(project), fork.commit, own, base);
}

/** The tree of `tip` without what `logged` did for `ids`. */
async function treeWithout(project: Project, logged: LoggedCommit, ids: string[], tip: Revision): Promise<string> {
  const { git, loop, repository } = project;
  const [parent = '', short] = [logged.parents[0], logged.commit.slice(0, 7)];
  const files = filesOfTargets(logged, await diffTrees(git, logged.commit, parent), ids, loop, repository);
  if (!files) {
    const others = oneLine(someOf(targetsOfCommit(logged), 10).join(', '));
    throw new UsageError(
      `${short} is one change for several targets, and cannot be taken apart: ${others}\n  Name them all. Nothing was undone.`,
    );
  }
  const trees = gitForTrees(project);
  const merged = await mergeTrees(trees, logged.commit, tip.tree, await treeWith(trees, logged.commit, files));
  if ('tree' in merged) return merged.tree;
  throw new LoopError(
    `Later commits have changed the same lines of ${oneLine(merged.conflicts.join(', '), 500)} as ${short} did.\n  Revert it by hand with "git revert ${short}", and run this again to block its targets. Nothing was undone.`,
  );
}

/** Blocks the targets before the branch moves, so that a kill between the two cannot leave them to be done again. */
async function revert(project: Project, commits: LoggedCommit[], ids: string[], ledgerPath: string): Promise<string[]> {
  const { git, loop, repository } = project;
  const ref = await landingRef(git, loop, repository);
  const committer = await Committer.open(git, repository);
  const style = styleOf(loop.spec, await hasConventionalHistory(git));
  const start = await tipOf(git, { branch: ref });
  const made: string[] = [];
  const isCurrent = ref === (repository.branch || 'HEAD');
  const base = isCurrent ? undefined : await baseOf(git, start, repository);
  const trailers: Trailer[] = base?.name ? [[TRAILER.base, base.name]] : [];
  // On a branch that has been squashed into its base, a revert would only cancel out, and the base would keep the change.
  let tip = base && (await isSquashed(project, start, base)) ? base : start;
  for (const logged of commits.toReversed()) {
    const tree = await treeWithout(project, logged, ids, tip);
    if (tree === tip.tree) continue;
    const own = ids.filter((id) => commitsFor([logged], id).length > 0).map((id) => ({ before: { id, record: {} } }));
    const message = composeMessage(style, own, [[TRAILER.reverts, logged.commit], ...trailers], 'undo the change to');
    tip = { tree, commit: await committer.commit(git, tree, tip.commit, message) };
    made.push(tip.commit);
  }
  const record = (row: { outcome: string; reason: string; final?: boolean }): void =>
    withLedger(loop, ledgerPath, (ledger) => {
      for (const target of ids) ledger.append({ target, ...row, by: personName() });
    });
  record({ outcome: 'blocked', reason: 'A person has undone its change.', final: true });
  if (made.length === 0) return made;

  const moved = await (isCurrent
    ? fastForward(git, repository, start.commit, tip.commit, new AbortController().signal)
    : moveRef(git, ref, start.commit, tip.commit));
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
  if (uncommitted)
    return { commits: [], branch: repository.branch.replace('refs/heads/', ''), blocked: [], uncommitted };
  const { commits, ids } = await choose(project, options);
  const made = await withBranchLock(repository, new AbortController().signal, () =>
    revert(project, commits, ids, ledgerPathOf(loop, options)),
  );
  const branch = (await landingRef(project.git, loop, repository)).replace('refs/heads/', '');
  return { commits: made, branch, blocked: ids };
}

/** Reverts what landed with new commits, all or none, and blocks those targets so that it is not done again. */
export async function undoLoop(loop: Loop, options: UndoOptions = {}): Promise<UndoReport> {
  refuseInsideAttempt(loop, 'undo');
  if (landOf(loop.spec).to === 'pull_requests')
    throw new UsageError(
      'This loop lands through pull requests, so it does not commit to the base.\n  Close an open one, and its targets are blocked. Revert a merged one on GitHub, and close the one that follows.',
    );
  return withRunner(async (runner) => {
    const lock = await Lock.acquire(new Store(loop.root, loop.spec.loop_slug), runner.temp);
    return undoLocked(runner, loop, options).finally(() => lock.release());
  });
}
