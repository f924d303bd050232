import type { Change, Submission } from '../judge/change.ts';
import { submissionOf } from '../judge/change.ts';
import type { Judge } from '../judge/judge.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Target } from '../state/target.ts';
import type { Revision } from '../sys/git/repository.ts';
import { diffTrees } from '../sys/git/trees.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { isMergedInto } from './base.ts';
import type { Branch } from './destination.ts';
import type { Author } from './messages/author.ts';
import type { LoggedCommit } from './messages/history.ts';
import { trailersOf } from './messages/history.ts';
import { TRAILER } from './messages/trailers.ts';

/** What it takes to put a change on a branch. */
export interface Lander {
  judge: Judge;
  author: Author;
}

async function changeOf(
  { workspace }: Judge,
  logged: LoggedCommit,
  listed: Map<string, Target>,
  signal: AbortSignal,
): Promise<Change> {
  const { commit, tree, message } = logged;
  const base = logged.parents[0] as string;
  const files = await diffTrees(workspace.template.git.with({ signal }), base, commit);
  const [name] = trailersOf([logged], TRAILER.person);
  return {
    ...{ base, commit, tree, files, message },
    targets: trailersOf([logged], TRAILER.target).flatMap((id) => listed.get(id) ?? []),
    author: name === undefined ? { kind: 'worker' } : { kind: 'person', name },
    // The reviewer has seen these edits once, and would have to be paid again.
    waived: [...trailersOf([logged], TRAILER.waived), 'review'],
    alsoAllowed: files.map(({ path }) => workspace.fromRoot(path)),
  };
}

/**
 * Makes a loop's own commits again on a new base, through the gates, and returns the new tip. It leaves out those that
 * conflict, that a gate now refuses, or that the base no longer needs. A worker can make those again and a person
 * should not have to, so it returns undefined rather than lose their work. No ref is moved.
 */
export async function carryOver(
  { judge, author }: Lander,
  branch: Branch,
  commits: LoggedCommit[],
  base: Revision,
  context: CommandContext,
  signal: AbortSignal,
): Promise<Revision | undefined> {
  const { workspace, listings } = judge;
  const { targets } = await listings.at(branch.name, base, context, signal);
  const listed = new Map([...targets.values()].map((target) => [oneLine(target.id), target]));
  const all: Submission[] = [];
  for (const logged of commits) all.push(submissionOf(await changeOf(judge, logged, listed, signal)));

  let tip = base;
  const carried = new Set<Submission>();
  for (let waiting = all.filter((each) => each.targets.length > 0); waiting.length > 0; ) {
    const judgement = await judge.judge(waiting, { base: author.baseOf(branch, tip), context, signal });
    const { stack, outcome } = judgement;
    waiting = judgement.postponed;
    if (stack.layers.length === 0) continue;
    const made = await author.commit(judgement, branch, signal);
    for (const submission of made.keys()) carried.add(submission);
    tip = { commit: [...made.values()].at(-1) as string, tree: stack.top.tree };
    if (outcome) listings.remember(branch.name, tip, outcome.listing);
  }

  const git = workspace.template.git.with({ signal });
  for (const lost of all.filter((each) => each.author.kind === 'person' && !carried.has(each)))
    if (!(await isMergedInto(git, lost.base, lost, tip))) return undefined;
  await workspace.copyToProject(tip.commit, signal);
  return tip;
}
