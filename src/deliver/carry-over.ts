import { judgeSubmissions } from '../judge/judge.ts';
import type { Judges } from '../judge/judges.ts';
import type { Submission } from '../judge/stack.ts';
import { unrecordedAttempt } from '../judge/unrecorded-attempt.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Target } from '../state/target.ts';
import type { Revision } from '../sys/git/repository.ts';
import { diffTrees } from '../sys/git/trees.ts';
import { oneLine } from '../sys/text/phrases.ts';
import type { Branch } from './destination.ts';
import { type LoggedCommit, trailersOf } from './messages/history.ts';
import { TRAILER } from './messages/trailers.ts';

/**
 * Makes a loop's own commits again on a new base, through the gates, and returns the new tip. It leaves out those that
 * conflict, that a gate now refuses, or that the base no longer needs. No ref is moved.
 */
export async function carryOver(
  judges: Judges,
  branch: Branch,
  commits: LoggedCommit[],
  base: Revision,
  context: CommandContext,
  signal: AbortSignal,
): Promise<Revision> {
  const { clean, listings, author } = judges;
  const { workspace } = clean;
  const { targets: listed } = await listings.at(branch.name, base, context, signal);
  const byTrailer = new Map([...listed.values()].map((target) => [oneLine(target.id), target]));

  let waiting: Submission[] = [];
  for (const logged of commits) {
    const { commit, parents, message } = logged;
    const targets = trailersOf([logged], TRAILER.target).flatMap((id) => byTrailer.get(id) ?? []);
    if (targets.length === 0) continue;
    const files = await diffTrees(workspace.template.git.with({ signal }), parents[0] as string, commit);
    const job = { key: commit, targets: targets as [Target], waived: trailersOf([logged], TRAILER.waived) };
    waiting.push({
      base: parents[0] as string,
      commit,
      files,
      message,
      parts: [{ files, targets }],
      alsoAllowed: files.map(({ path }) => workspace.fromRoot(path)),
      attempt: unrecordedAttempt(workspace, job, context, signal),
    });
  }

  let tip = base;
  while (waiting.length > 0) {
    const { stack, discovery, postponed } = await judgeSubmissions(judges, branch, waiting, tip, new Map());
    waiting = postponed;
    if (stack.layers.length === 0) continue;
    const outcome = await discovery?.outcomeOf(stack);
    const made = await author.commit(stack, outcome, branch, signal);
    tip = { commit: [...made.values()].at(-1) as string, tree: stack.top.tree };
    if (outcome) listings.remember(branch.name, tip, outcome.listing);
  }
  await workspace.copyToProject(tip.commit, signal);
  return tip;
}
