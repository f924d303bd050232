import { DiscoveryError } from '../../measure/command.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import { OutageError } from '../../sys/errors.ts';
import { isAncestor, mergeBaseOf } from '../../sys/git/refs.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { diffTrees, mergeTrees } from '../../sys/git/trees.ts';
import type { Lander } from '../carry-over.ts';
import { carryOver } from '../carry-over.ts';
import type { Branch } from '../destination.ts';
import { type Forge, ForgeRefusal } from '../forges/forge.ts';
import { isUntouched, readBranch, trailersOf } from '../messages/history.ts';
import { TRAILER } from '../messages/trailers.ts';
import { failingChecks, requestedChanges } from './feedback.ts';
import { listingsOf } from './listings.ts';
import type { PullBranch } from './pull-branch.ts';
import type { Pull } from './pulls.ts';

/** What the forge and git have under one name. It has a pushed branch, or commits that wait to be pushed, or both. */
export interface Found {
  name: string;
  /** An open one. */
  pull?: Pull;
  pushed?: Revision;
  unsent?: Revision;
}

export interface Surroundings {
  lander: Lander;
  forge: Forge;
  base: Revision & { name: string };
  branchOf(name: string): Branch;
  warn(text: string): void;
  context: CommandContext;
  signal: AbortSignal;
}

export async function filesOf(
  { judge: { workspace } }: Lander,
  fork: Revision,
  head: Revision,
  signal: AbortSignal,
): Promise<string[]> {
  return (await diffTrees(workspace.template.git.with({ signal }), fork.tree, head.tree)).map(({ path }) =>
    workspace.fromRoot(path),
  );
}

async function withListings(pullBranch: PullBranch, around: Surroundings): Promise<PullBranch> {
  return { ...pullBranch, listings: await listingsOf(pullBranch, around) };
}

/** Its commits on the present base, less those that no longer pass there. Undefined if that would lose a person's work. */
async function remade(
  { name, pull, pushed }: Found,
  from: Revision,
  around: Surroundings,
): Promise<PullBranch | undefined> {
  const { lander, base, context, signal } = around;
  const git = lander.judge.workspace.template.project.with({ signal });
  const commits = await readBranch(git, `${base.commit}..${from.commit}`);
  const head = (await isAncestor(git, base.commit, from.commit))
    ? from
    : await carryOver(lander, around.branchOf(name), commits, base, context, signal);
  if (!head) {
    around.warn(`${pull?.url ?? name} has a person's commit that no longer fits its base. Rebase it yourself.`);
    return undefined;
  }
  const files = await filesOf(lander, base, head, signal);
  const answered = trailersOf(commits, TRAILER.repairs);
  return withListings(
    { name, pull, pushed: pushed?.commit, fork: base, head, files, stage: 'new', feedback: [], answered },
    around,
  );
}

/** Its commits where they were made, which is behind the base. */
async function asMade({ name, pushed }: Found, head: Revision, around: Surroundings): Promise<PullBranch> {
  const { lander, base, signal } = around;
  const git = lander.judge.workspace.template.project.with({ signal });
  const fork = (await mergeBaseOf(git, base.commit, head.commit)) ?? base;
  const files = await filesOf(lander, fork, head, signal);
  return withListings(
    { name, pushed: pushed?.commit, fork, head, files, stage: 'new', feedback: [], answered: [] },
    around,
  );
}

/** Works out what one branch needs. Undefined for a person's branch that has no pull request. */
export async function recoverPullBranch(found: Found, around: Surroundings): Promise<PullBranch | undefined> {
  const { name, pull, pushed, unsent } = found;
  const { lander, base, signal } = around;
  const { template, current } = lander.judge.workspace;
  const git = template.project.with({ signal });
  const commits = pushed ? await readBranch(git, `${base.commit}..${pushed.commit}`) : [];
  const isLoops = commits.every((commit) => isUntouched(commit, current.loop.spec.loop_slug));
  // A branch with no commit of its own is one that a person has just made.
  if (!pull) {
    const from = unsent ?? (commits.length > 0 ? pushed : undefined);
    return isLoops && from ? ((await remade(found, from, around)) ?? asMade(found, from, around)) : undefined;
  }

  const fork = pushed && (await mergeBaseOf(git, base.commit, pushed.commit));
  const answered = trailersOf(commits, TRAILER.repairs);
  const asItIs = {
    name,
    pull,
    pushed: pushed?.commit,
    fork: fork ?? base,
    head: pushed ?? base,
    feedback: [],
    answered,
  };
  const waiting: PullBranch = {
    ...asItIs,
    stage: 'done',
    files: await filesOf(lander, asItIs.fork, asItIs.head, signal),
  };
  // With no commit left, it has been merged since the pull requests were listed.
  if (!pushed || !fork || !isLoops || commits.length === 0 || pull.base !== base.name) return waiting;

  const merged = await mergeTrees(template.git.with({ signal }), fork.commit, base.commit, pushed.commit);
  if ('conflicts' in merged) return (await remade(found, unsent ?? pushed, around)) ?? waiting;
  if (unsent && unsent.commit !== pushed.commit && (await isAncestor(git, pushed.commit, unsent.commit))) {
    const repaired = trailersOf(await readBranch(git, `${base.commit}..${unsent.commit}`), TRAILER.repairs);
    return withListings(
      { ...waiting, head: unsent, answered: repaired, files: await filesOf(lander, fork, unsent, signal) },
      around,
    );
  }
  try {
    const feedback = [
      ...(await failingChecks(pushed.commit, around)),
      ...(await requestedChanges(pull.number, [...answered, ...pull.record.repairs], around)),
    ];
    return feedback.length > 0 ? await withListings({ ...waiting, stage: 'repair', feedback }, around) : waiting;
  } catch (error) {
    if (!(error instanceof ForgeRefusal || error instanceof OutageError || error instanceof DiscoveryError))
      throw error;
    around.warn(`${pull.url} is left as it is for now. ${error.message}`);
    return waiting;
  }
}
