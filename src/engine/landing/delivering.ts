import type { Lander } from '../../deliver/carry-over.ts';
import type { Branch } from '../../deliver/destination.ts';
import { helpedBy } from '../../deliver/messages/author.ts';
import type { Part, Submission } from '../../judge/change.ts';
import { targetsIn } from '../../judge/change.ts';
import type { Judgement } from '../../judge/judge.ts';
import type { Refusal } from '../../judge/refusal.ts';
import { blame, refusal } from '../../judge/refusal.ts';
import type { Stack } from '../../judge/stack.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { OutageError } from '../../sys/errors.ts';
import type { FastForward } from '../../sys/git/fast-forward.ts';
import { isAncestor } from '../../sys/git/refs.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Moves the branch to a stack that has passed. The journal hears first, so that a crash cannot lose the credit. */
export async function deliver(
  { judge, author }: Lander,
  branch: Branch,
  journal: Journal,
  judgement: Judgement,
  signal: AbortSignal,
): Promise<Map<Submission, string> | Exclude<FastForward, { outcome: 'done' }>> {
  const { stack, outcome, passed } = judgement;
  if (stack.layers.length === 0) return new Map();
  const effects = outcome?.effects ?? new Map(targetsIn(stack.parts).map(({ id }) => [id, 'removed'] as const));
  const commits = await author.commit(judgement, branch, signal);
  const top = [...commits.values()].at(-1) as string;
  const commitOf = new Map(
    stack.layers.flatMap((layer) =>
      helpedBy(layer, outcome).map(({ before }) => [before.id, commits.get(layer.submission)] as const),
    ),
  );
  journal.emit({
    type: 'landing',
    commit: top,
    gates: passed,
    targets: [...effects].map(([id, effect]) => ({ id, effect, commit: commitOf.get(id) ?? top })),
  });
  journal.secure();
  const moved = await branch.accept(
    stack.tip.commit,
    { commit: top, tree: stack.top.tree, listing: outcome?.listing },
    signal,
  );
  if (moved.outcome !== 'done') return moved;
  journal.emit({ type: 'landed' });
  if (outcome) judge.listings.remember(branch.name, stack.top, outcome.listing);
  return commits;
}

/** The parts that must be given up, since git would not move the branch. With none, it had only moved, and they are judged again. */
export function undeliverable({ parts }: Stack, moved: Exclude<FastForward, { outcome: 'done' }>): Map<Part, Refusal> {
  if (moved.outcome === 'busy') throw new OutageError(`The branch cannot be moved: ${moved.cause}.`);
  if (moved.outcome === 'branch_changed')
    return blame(parts, refusal('the branch changed', 'another branch was checked out.', { code: 'branch_changed' }));
  if (moved.outcome !== 'refused') return new Map();
  const named = new Set(moved.cause.split('\n').map((line) => line.trim()));
  const clashing = parts.filter(({ files }) => files.some(({ path }) => named.has(path)));
  return blame(
    clashing.length > 0 ? clashing : parts,
    refusal('would overwrite', oneLine(moved.cause, 500), { code: 'overwrites' }),
  );
}

/** Finds out whether the stack that a run was landing as it died had reached the branch. */
export async function recoverLanding({ template: { project } }: Workspace, journal: Journal): Promise<void> {
  const commit = journal.state.landing?.commit;
  if (!commit) return;
  const { stdout: holders } = await project.try('for-each-ref', '--contains', commit, 'refs/heads', 'refs/loop');
  if (holders || (await isAncestor(project, commit, 'HEAD'))) journal.emit({ type: 'landed' });
}
