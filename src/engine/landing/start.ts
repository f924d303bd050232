import { isDeepStrictEqual } from 'node:util';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import { MASK } from '../../sys/text/secrets.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { CapturedChange } from '../../workspace/capture.ts';
import { changeFromPatches } from '../../workspace/capture.ts';
import { landedExample } from '../attempts/example.ts';
import type { Start } from './change-queue.ts';
import type { Landing, Offer } from './landing.ts';
import type { Retry } from './result.ts';

// Where an attempt starts: on the top of the queue, or with a change that is already made.

async function topFor({ destination, queue }: Landing, { target, signal }: Attempt): Promise<Start> {
  const branch = destination.branchFor(target.id);
  return queue.topOf(branch, await branch.tip(signal), signal);
}

/** The change that `patches` make on `start`, or on the branch's tip. */
async function applied(
  { destination, judge }: Landing,
  { target, signal }: Attempt,
  patches: string[],
  start?: Start,
): Promise<CapturedChange | undefined> {
  const { commit } = start ?? (await destination.branchFor(target.id).tip(signal));
  return changeFromPatches(judge.workspace.template.git.with({ signal }), judge.committer, commit, patches);
}

async function approvedChange(landing: Landing, attempt: Attempt, patches: string[]): Promise<Offer | undefined> {
  const change = await applied(landing, attempt, patches);
  const news = change
    ? 'A person has approved this change.'
    : 'The approved change no longer applies, so it is made again.';
  attempt.log(`[landing] ${news}\n`);
  // It was within its bounds when it was held, with whatever files that attempt was allowed.
  const alsoAllowed = change?.files.map(({ path }) => landing.judge.workspace.fromRoot(path));
  return change && { change, alsoAllowed, isApproved: true, result: { outcome: 'finished' } };
}

/** The change that a person has approved, or that an interrupted attempt had finished. If it no longer applies, it is made again. */
export async function finishedEarlier(landing: Landing, attempt: Attempt): Promise<Offer | undefined> {
  const { approved, target, log } = attempt;
  if (approved && !approved.isUnfinished) return approvedChange(landing, attempt, approved.patches);
  const { journal, kept } = landing;
  const queued = journal.state.queued.get(target.id);
  const ids = new Set(targetsOf(attempt).map(({ id }) => id));
  if (!queued?.attempt || !isDeepStrictEqual(new Set(queued.ids), ids)) return undefined;
  const path = kept.ofAttempt(journal.store.logPath(journal.id, queued.attempt));
  // A patch in which a secret was masked is no longer the change.
  if (kept.read(path)?.includes(MASK) !== false) return undefined;
  const start = await topFor(landing, attempt);
  const change = await applied(landing, attempt, [kept.absolute(path)], start);
  if (!change) return undefined;
  log('[landing] An earlier attempt had finished this change, so it is not made again.\n');
  return { change, start, earlierParents: queued.parents, result: { outcome: 'finished', symptom: queued.symptom } };
}

/** Where the attempt starts, and the attempt with that and with what its branch adds to its evidence. */
export async function startOf(
  landing: Landing,
  attempt: Attempt,
  retry?: Retry,
): Promise<{ start: Start; started: Attempt }> {
  const { approved, checkpoints, signal } = attempt;
  const branch = landing.destination.branchFor(attempt.target.id);
  const start = retry?.isFromTip ? { ...(await branch.tip(signal)), parents: [] } : await topFor(landing, attempt);
  const base = start.commit;
  let startFrom = retry?.startFrom;
  if (!retry && approved?.isUnfinished && !checkpoints.snapshot()) {
    startFrom = (await applied(landing, attempt, approved.patches))?.commit;
    if (!startFrom) checkpoints.forget();
  }
  const isRetry = retry !== undefined || attempt.number > 1 || attempt.patch !== undefined;
  const example = isRetry && (await landedExample(landing.judge.workspace, base, attempt));
  const evidence = [attempt.evidence, branch.repair?.feedback, example].filter(Boolean).join('\n');
  return { start, started: { ...attempt, base, startFrom, evidence } };
}
