import { DiscoveryError } from '../measure/discover.ts';
import type { Ending } from '../state/journal/events.ts';
import type { Trail } from '../state/ledger/trail.ts';
import { messageOf, OutageError } from '../sys/errors.ts';
import { Interruption } from './control/controls.ts';
import { decideEnding, MAX_OUTAGE_ROUNDS, pauseAfter } from './rounds/next.ts';
import type { RoundDependencies } from './rounds/round.ts';
import { playRound } from './rounds/round.ts';
import { closeRound } from './rounds/trail-rows.ts';
import { keepUpWhileWatching } from './rounds/watching.ts';

/** Waits out an outage, and under `--watch` a failed discovery too. Neither is ever taken for an answer. */
async function patiently<Result>(
  { plan, journal, controls }: RoundDependencies,
  ask: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    try {
      return await ask();
    } catch (error) {
      const isOutage = error instanceof OutageError && failures < MAX_OUTAGE_ROUNDS;
      if (!isOutage && !(plan.settings.watch && error instanceof DiscoveryError)) throw error;
      journal.warn(messageOf(error));
      await controls.sleep(
        pauseAfter(failures, plan.spec.runtime),
        `${isOutage ? 'an outage' : 'discovery failed'}; trying again`,
      );
      if (await controls.mayProceed()) continue;
      controls.signal.throwIfAborted();
      throw isOutage && controls.ending ? new Interruption(controls.ending) : error;
    }
  }
}

/** Returns whether the loop now stands otherwise. After an outage it may, so the next survey looks before anything is sent again. */
async function publish({ plan, journal, controls, list }: RoundDependencies, earlierTries: number): Promise<boolean> {
  try {
    return (await list.delivery?.publish(controls.signal)) ?? false;
  } catch (error) {
    if (!(error instanceof OutageError) || earlierTries + 1 >= MAX_OUTAGE_ROUNDS) throw error;
    journal.warn(error.message);
    await controls.sleep(pauseAfter(earlierTries + 1, plan.spec.runtime), 'an outage; trying again');
    return true;
  }
}

/** Discover, judge, work; and again, until something ends it. A discovery always comes last. */
export async function runRounds(uses: RoundDependencies, trail: Trail): Promise<Ending> {
  const { plan, journal, controls, surveyor, attempts } = uses;
  const { state } = journal;
  let sends = 0;
  for (;;) {
    const found = await patiently(uses, () => surveyor.survey());
    // After a crash, the round goes on with the targets that it had not reached.
    const unreached = state.round.phase === 'playing' ? found.ready.filter((id) => !state.round.worked.has(id)) : [];
    if (state.round.phase === 'playing' && unreached.length === 0) journal.emit({ type: 'round_played' });
    closeRound(trail, journal);

    const decide = (): Ending | undefined => {
      const hasRounds = state.roundsLeft !== 0 || unreached.length > 0;
      return decideEnding({
        survey: found,
        watch: plan.settings.watch,
        hasRounds,
        outageRounds: state.outageRounds,
        imposed: controls.ending,
      });
    };
    if (!decide()) await controls.mayProceed();
    controls.signal.throwIfAborted();
    const ending = decide();
    // A pull request is opened once its targets have been through all their rungs, or the run is about to end.
    if ((ending || found.ready.length === 0) && (await publish(uses, sends++))) continue;
    sends = 0;
    if (ending) return ending;

    const { runtime } = plan.spec;
    if (plan.settings.watch && unreached.length === 0) keepUpWhileWatching(journal, found.ready.length === 0);
    if (found.ready.length + found.waiting === 0) {
      const why = found.waitingFor.approval > 0 ? 'waiting for approval' : 'nothing to do';
      await controls.sleep(runtime.interval || runtime.backoff, `${why}; looking again`);
      continue;
    }
    if (found.ready.length > 0) await patiently(uses, () => attempts.prepare());
    if (unreached.length === 0)
      journal.emit({ type: 'round_started', round: state.round.number + 1, targets: found.ready.length });
    await playRound(uses, unreached.length > 0 ? unreached : found.ready);
    journal.emit({ type: 'round_played' });

    if (state.roundsLeft !== 0 && state.outageRounds < MAX_OUTAGE_ROUNDS) {
      await controls.sleep(
        Math.max(pauseAfter(state.quietRounds, runtime), (state.round.heldUntil ?? 0) - Date.now()),
        state.quietRounds > 0 ? 'nothing moved; next round' : 'next round',
      );
    }
  }
}
