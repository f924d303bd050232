import type { LoggedCommit } from '../../deliver/messages/history.ts';
import { composeMessage, type MessageStyle } from '../../deliver/messages/message.ts';
import { hasConventionalHistory, styleOf } from '../../deliver/messages/style.ts';
import { TRAILER, type Trailer } from '../../deliver/messages/trailers.ts';
import type { Loop } from '../../spec/loop.ts';
import { typedId } from '../../state/identity.ts';
import type { LedgerChoice } from '../../state/ledger/path.ts';
import { LoopError, UsageError } from '../../sys/errors.ts';
import { Committer } from '../../sys/git/commit.ts';
import type { Git } from '../../sys/git/git.ts';
import type { Repository, Revision } from '../../sys/git/repository.ts';
import { diffTrees, mergeTrees, treeWith } from '../../sys/git/trees.ts';
import { didYouMean, oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Restored } from '../../workspace/snapshot.ts';
import { commitsFor, commitsOfRun, filesOfTargets, targetsOfCommit } from './commits.ts';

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
  /** With `land.to: pull_requests`: those that it has closed, and the open ones that revert what was merged. */
  pull_requests?: { url: string; state: 'open' | 'closed' }[];
}

export interface Project {
  git: Git;
  loop: Loop;
  repository: Repository;
}

export const UNDONE = { outcome: 'blocked', reason: 'A person has undone its change.', final: true };

/** Those of `all` that the options mean, and their targets. */
export async function choose(
  loop: Loop,
  all: LoggedCommit[],
  options: UndoOptions,
): Promise<{ commits: LoggedCommit[]; ids: string[] }> {
  const given = options.ids?.map((id) => typedId(id, loop.root)) ?? [];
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
export const gitForTrees = ({ git, repository }: Project): Git => git.with({ env: { GIT_DIR: repository.gitFolder } });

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

export const messageStyle = async ({ git, loop }: Project): Promise<MessageStyle> =>
  styleOf(loop.spec, await hasConventionalHistory(git));

/** Commits on `start` that take back what `commits` did for `ids`, oldest first. No ref is moved. */
export async function revertsOn(
  project: Project,
  start: Revision,
  commits: LoggedCommit[],
  ids: string[],
  trailers: Trailer[] = [],
): Promise<string[]> {
  const { git, repository } = project;
  const [committer, style] = [await Committer.open(git, repository), await messageStyle(project)];
  const made: string[] = [];
  let tip = start;
  for (const logged of commits.toReversed()) {
    const tree = await treeWithout(project, logged, ids, tip);
    if (tree === tip.tree) continue;
    const own = ids.filter((id) => commitsFor([logged], id).length > 0).map((id) => ({ before: { id, record: {} } }));
    const message = composeMessage(style, own, [[TRAILER.reverts, logged.commit], ...trailers], 'undo the change to');
    tip = { tree, commit: await committer.commit(git, tree, tip.commit, message) };
    made.push(tip.commit);
  }
  return made;
}
