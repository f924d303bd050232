import type { Branch } from '../../deliver/destination.ts';
import { helpedBy } from '../../deliver/messages/author.ts';
import type { Refusal } from '../../judge/gates/gate.ts';
import { blame } from '../../judge/gates/gate.ts';
import { gatesPassed } from '../../judge/gates/passed.ts';
import type { Judgement } from '../../judge/judge.ts';
import { judgeSubmissions } from '../../judge/judge.ts';
import type { Judges } from '../../judge/judges.ts';
import type { Part, Stack, Submission } from '../../judge/stack.ts';
import { targetsIn } from '../../judge/stack.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { HeldStore } from '../../state/kept-changes.ts';
import { EXIT, OutageError } from '../../sys/errors.ts';
import type { FastForward } from '../../sys/git/fast-forward.ts';
import { isAncestor } from '../../sys/git/refs.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { holdLayer } from '../approval/holding.ts';

/** How often the branch may move under one stack before that counts as an outage. */
const MAX_TRIES = 10;

/** What became of a submission. A part that neither landed nor was refused had nothing left to do. */
export interface LandingResult {
  commit?: string;
  /** By target: the name under which its change waits for approval. */
  held?: Map<string, string>;
  refused: Map<Part, Refusal>;
}

const BRANCH_CHANGED: Refusal = {
  outcome: 'infra',
  symptom: 'the branch changed',
  halt: {
    exit: EXIT.needsPerson,
    skipFinalDiscovery: true,
    message: 'Another branch was checked out during the run, so nothing more lands. Switch back, and run again.',
  },
};

/** The parts that would overwrite a person's uncommitted work, going by the files that git names. */
function overwriting({ parts }: Stack, cause: string): Map<Part, Refusal> {
  const named = new Set(cause.split('\n').map((line) => line.trim()));
  const clashing = parts.filter(({ files }) => files.some(({ path }) => named.has(path)));
  const reason = `The change passed, but git would not land it: ${oneLine(cause, 500)}`;
  return blame(clashing.length > 0 ? clashing : parts, { outcome: 'blocked', reason });
}

/** Moves the branch to a stack that has passed. The journal hears first, so that a crash cannot lose the credit. */
async function deliver(
  judges: Judges,
  branch: Branch,
  journal: Journal,
  { stack, discovery }: Judgement,
  signal: AbortSignal,
): Promise<Map<Submission, string> | FastForward> {
  const { author, listings } = judges;
  const outcome = await discovery?.outcomeOf(stack);
  const effects = outcome?.effects ?? new Map(targetsIn(stack.parts).map(({ id }) => [id, 'removed'] as const));
  const commits = await author.commit(stack, outcome, branch, signal);
  const top = [...commits.values()].at(-1) as string;
  const commitOf = new Map(
    stack.layers.flatMap((layer) =>
      helpedBy(layer, outcome).map(({ before }) => [before.id, commits.get(layer.submission)] as const),
    ),
  );
  journal.emit({
    type: 'landing',
    commit: top,
    gates: gatesPassed(judges, stack),
    targets: [...effects].map(([id, effect]) => ({ id, effect, commit: commitOf.get(id) ?? top })),
  });
  journal.secure();

  const moved = await branch.advance(
    stack.tip.commit,
    { commit: top, tree: stack.top.tree, listing: outcome?.listing },
    signal,
  );
  if (moved.outcome !== 'done') return moved;
  journal.emit({ type: 'landed' });
  if (outcome) listings.remember(branch.name, stack.top, outcome.listing);
  return commits;
}

/** Lands what passes of `submissions` as one stack. One that gets no fate must be submitted again. */
export async function landSubmissions(
  judges: Judges,
  branch: Branch,
  journal: Journal,
  submissions: Submission[],
): Promise<Map<Submission, LandingResult>> {
  const { workspace } = judges.clean;
  const { signal } = (submissions[0] as Submission).attempt;
  let stopped = new Map<Part, Refusal>();

  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const [tip] = await Promise.all([branch.tip(signal), workspace.template.readRefs()]);
    const judgement = await judgeSubmissions(judges, branch, submissions, tip, stopped);
    const { stack, refused, postponed } = judgement;
    const delivered =
      stack.layers.length > 0
        ? await deliver(judges, branch, journal, judgement, signal)
        : new Map<Submission, string>();
    if (delivered instanceof Map) {
      return new Map(
        submissions
          .filter((each) => !postponed.includes(each))
          .map((each) => [each, { commit: delivered.get(each), refused }]),
      );
    }
    if (delivered.outcome === 'busy') throw new OutageError(`The branch cannot be moved: ${delivered.cause}.`);
    if (delivered.outcome === 'branch_changed') stopped = new Map([...refused, ...blame(stack.parts, BRANCH_CHANGED)]);
    if (delivered.outcome === 'refused') stopped = new Map([...refused, ...overwriting(stack, delivered.cause)]);
  }
  throw new OutageError('The branch moved each time that a change was about to land.');
}

/** Judges `submissions` as one stack, and keeps what passes for a person to approve. */
export async function holdSubmissions(
  judges: Judges,
  branch: Branch,
  store: HeldStore,
  submissions: Submission[],
): Promise<Map<Submission, LandingResult>> {
  const tip = await branch.tip((submissions[0] as Submission).attempt.signal);
  const { stack, refused, postponed, discovery } = await judgeSubmissions(judges, branch, submissions, tip, new Map());
  const results = new Map<Submission, LandingResult>(
    submissions.filter((each) => !postponed.includes(each)).map((each) => [each, { refused }]),
  );
  const outcome = await discovery?.outcomeOf(stack);
  for (const layer of stack.layers)
    results.set(layer.submission, { refused, held: await holdLayer(judges.clean.workspace, store, layer, outcome) });
  return results;
}

/** Finds out whether the stack that a run was landing as it died had reached the branch. */
export async function recoverLanding({ template: { project } }: Workspace, journal: Journal): Promise<void> {
  const commit = journal.state.landing?.commit;
  if (!commit) return;
  const { stdout: holders } = await project.try('for-each-ref', '--contains', commit, 'refs/heads', 'refs/loop');
  if (holders || (await isAncestor(project, commit, 'HEAD'))) journal.emit({ type: 'landed' });
}
