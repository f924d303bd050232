import { join } from 'node:path';
import type { Part, Submission } from '../judge/change.ts';
import type { Judgement } from '../judge/judge.ts';
import type { Refusal } from '../judge/refusal.ts';
import type { AttemptResult } from '../state/attempt-result.ts';
import type { Ending } from '../state/journal/events.ts';
import type { Trail } from '../state/ledger/trail.ts';
import { OutageError } from '../sys/errors.ts';
import { withBranchLock } from '../sys/git/branch-lock.ts';
import type { Attempt } from '../work/attempt.ts';
import { isBrokenSetup, resultOfSetback } from '../work/setback.ts';
import { holdLayer } from './approval/holding.ts';
import { deliver, undeliverable } from './landing/delivering.ts';
import type { Landing } from './landing/landing.ts';
import type { LandingResult, Queued } from './landing/queued.ts';
import type { Retry, SubmissionResult } from './landing/result.ts';
import { BUILT_ON_BROKEN_SETUP } from './landing/result.ts';
import { finishedEarlier, startOf } from './landing/start.ts';
import { reportNoise } from './numbers/noise.ts';
import type { Pipeline } from './pipeline.ts';
import { decideEnding, MAX_OUTAGE_ROUNDS, pauseAfter } from './rounds/next.ts';
import { patiently, publish, reportingOutage } from './rounds/outages.ts';
import type { RoundDependencies } from './rounds/round.ts';
import { playRound } from './rounds/round.ts';
import { closeRound } from './rounds/trail-rows.ts';
import { keepUpWhileWatching } from './rounds/watching.ts';
import type { Survey } from './verdicts/survey.ts';

// A run, from top to bottom:
//
//   sync ─> measure ─> pick ─> work ─> judge ─> deliver ─> record
//
// `runRounds` repeats the first three, `makeAttempt` does the work on each target that was picked, and `landStack`
// takes the changes that are ready through the last three.

/** How often the branch may move under one stack before that counts as an outage. */
const MAX_TRIES = 10;

/** Sync: takes in what people have done. Measure: lists the targets afresh, and gives finished attempts their verdicts. */
export async function syncAndMeasure({ landing, list, surveyor, controls }: RoundDependencies): Promise<Survey> {
  await landing?.sync(list.context, controls.signal);
  return surveyor.survey();
}

/** Plays rounds until something ends the run. A measurement always comes last. */
export async function runRounds(uses: RoundDependencies, trail: Trail): Promise<Ending> {
  const { plan, journal, controls, attempts } = uses;
  const { state } = journal;
  let sends = 0;
  let hasPlayed = false;
  for (;;) {
    const found = await patiently(uses, () => syncAndMeasure(uses));
    // After a crash, the round goes on with the targets that it had not reached.
    const unreached = state.round.phase === 'playing' ? found.ready.filter((id) => !state.round.worked.has(id)) : [];
    if (state.round.phase === 'playing' && unreached.length === 0) journal.emit({ type: 'round_played' });
    closeRound(trail, journal);

    const decide = (): Ending | undefined => {
      const hasRounds = state.roundsLeft !== 0 || unreached.length > 0;
      const saidToWait = found.ready.filter((id) => state.targets.get(id)?.status === 'waiting').length;
      return decideEnding({
        survey: found,
        watch: plan.settings.watch,
        hasRounds,
        outageRounds: state.outageRounds,
        once: plan.settings.once ? { hasPlayed, saidToWait } : undefined,
        imposed: controls.ending,
      });
    };
    if (!decide()) await controls.mayProceed();
    controls.signal.throwIfAborted();
    const ending = decide();
    // A pull request is opened once its targets have been through all their rungs, or the run is about to end.
    if ((ending || found.ready.length === 0) && (await publish(uses, sends++))) continue;
    sends = 0;
    if (ending) return reportingOutage(uses, ending, found.ready);

    const { runtime } = plan.spec;
    if (plan.settings.watch && unreached.length === 0) keepUpWhileWatching(journal, found.ready.length === 0);
    if (found.ready.length + found.waiting === 0) {
      const why = found.waitingFor.approval > 0 ? 'waiting for approval' : 'nothing to do';
      await controls.sleep(runtime.interval || runtime.backoff, `${why}; looking again`);
      continue;
    }
    if (!hasPlayed) reportNoise(found.ready, uses.list.measurement, runtime, journal);
    if (found.ready.length > 0) await patiently(uses, () => attempts.prepare());
    if (unreached.length === 0)
      journal.emit({ type: 'round_started', round: state.round.number + 1, targets: found.ready.length });
    // Pick: shares the ready targets out among attempts.
    await playRound(uses, unreached.length > 0 ? unreached : found.ready);
    journal.emit({ type: 'round_played' });
    hasPlayed = true;

    if (!plan.settings.once && state.roundsLeft !== 0 && state.outageRounds < MAX_OUTAGE_ROUNDS) {
      await controls.sleep(
        Math.max(pauseAfter(state.quietRounds, runtime), (state.round.heldUntil ?? 0) - Date.now()),
        state.quietRounds > 0 ? 'nothing moved; next round' : 'next round',
      );
    }
  }
}

/** Work: the worker acts on the world, or makes a change, which is queued for `landStack` while the next worker starts. */
async function work(
  attempt: Attempt,
  { worker, isolation, landing }: Pipeline,
  retry?: Retry,
): Promise<SubmissionResult> {
  if (!landing) return (await isolation.work(worker, attempt)).result;
  const ready = await startOf(landing, attempt, retry).catch(resultOfSetback);
  if ('outcome' in ready) return ready;
  const { start, started } = ready;
  const worked = await isolation.work(worker, started, landing.examinerFor(attempt, start, retry));
  if (worked.kind === 'changed') return landing.submit(attempt, { ...worked, start, alsoAllowed: retry?.alsoAllowed });
  if (isBrokenSetup(worked.result) && start.parents.length > 0) {
    await landing.queue.untilSettled(start.parents);
    return BUILT_ON_BROKEN_SETUP;
  }
  return worked.kind === 'stopped' && worked.patch
    ? { ...worked.result, patch: landing.keep(attempt, worked.patch) }
    : worked.result;
}

/** One attempt. Some refusals earn its worker one more try, which does not count against the target. */
export async function makeAttempt(attempt: Attempt, pipeline: Pipeline): Promise<AttemptResult> {
  const { landing } = pipeline;
  // A person is never passed over for a change that was finished earlier, and decides for themselves to try again.
  const earlier = landing && !attempt.person ? await finishedEarlier(landing, attempt) : undefined;
  if (attempt.approved && !earlier) {
    // The other approved changes are waiting for this one, and its worker may come to wait for them.
    attempt.slot?.release();
    await attempt.slot?.take();
  }
  const { retry, ...first } = await (landing && earlier ? landing.submit(attempt, earlier) : work(attempt, pipeline));
  if (!retry || attempt.person) return first;

  await attempt.slot?.take();
  attempt.log(`[landing] ${retry.why}\n`);
  landing?.journal.emit({ type: 'retried', id: attempt.target.id });
  attempt.reached('second try');
  attempt.checkpoints.forget();
  const evidence = `${attempt.evidence}\n## This try\n\n${retry.why}\n`.trimStart();
  const patch = first.patch && join(attempt.cwd, first.patch);
  const { retry: _, ...second } = await work({ ...attempt, evidence, patch }, pipeline, retry);
  return second;
}

/** Judge: puts the changes through the gates as one stack. Deliver: moves the branch to what passed, or holds that for a person. */
export async function landStack(landing: Landing, queued: Queued[]): Promise<Map<Submission, LandingResult>> {
  const { judge, journal, kept } = landing;
  const [{ attempt, branch, needsApproval }] = queued as [Queued];
  const submissions = queued.map(({ submission }) => submission);
  // Record: each result goes back to its attempt, and from there to the journal. The next measurement gives the verdict.
  const resultsOf = (
    { refused, postponed, shifts }: Judgement,
    own: (each: Submission) => Partial<LandingResult>,
  ): Map<Submission, LandingResult> =>
    new Map(
      submissions.filter((each) => !postponed.includes(each)).map((each) => [each, { refused, shifts, ...own(each) }]),
    );

  if (needsApproval) {
    const judgement = await judge.judge(submissions, await landing.optionsFor(attempt, branch));
    const held = new Map<Submission, Map<string, string>>();
    for (const layer of judgement.stack.layers)
      held.set(layer.submission, await holdLayer(judge.workspace, kept, layer, judgement.outcome, attempt.signal));
    return resultsOf(judgement, (each) => ({ held: held.get(each) }));
  }

  return withBranchLock(judge.workspace.repository, attempt.signal, async () => {
    let dropped = new Map<Part, Refusal>();
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const judgement = await judge.judge(submissions, await landing.optionsFor(attempt, branch), dropped);
      const delivered = await deliver(landing, branch, journal, judgement, attempt.signal);
      if (delivered instanceof Map) return resultsOf(judgement, (each) => ({ commit: delivered.get(each) }));
      const stopped = undeliverable(judgement.stack, delivered);
      if (stopped.size > 0) dropped = new Map([...judgement.refused, ...stopped]);
    }
    throw new OutageError('The branch moved each time that a change was about to land.');
  });
}
