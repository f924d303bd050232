import type { Ending } from '../../journal/events.ts';
import type { Trail } from '../../ledger/trail.ts';
import { DiscoveryError } from '../../targets/discover.ts';
import type { Survey } from '../survey.ts';
import { decideEnding, MAX_OUTAGE_ROUNDS, pauseAfter } from './next.ts';
import type { RoundDependencies } from './round.ts';
import { playRound } from './round.ts';
import { closeRound } from './trail-rows.ts';

/** Under `--watch`, a failed discovery is waited out. It is still never taken for an empty list. */
async function surveyPatiently({ plan, journal, controls, surveyor }: RoundDependencies): Promise<Survey> {
  for (let failures = 1; ; failures++) {
    try {
      return await surveyor.survey();
    } catch (error) {
      if (!(plan.settings.watch && error instanceof DiscoveryError)) throw error;
      journal.warn(error.message);
      await controls.sleep(pauseAfter(failures, plan.spec.runtime), 'discovery failed; trying again');
      if (await controls.mayProceed()) continue;
      controls.signal.throwIfAborted();
      throw error;
    }
  }
}

/** Discover, judge, work; and again, until something ends it. A discovery always comes last. */
export async function runRounds(uses: RoundDependencies, trail: Trail): Promise<Ending> {
  const { plan, journal, controls } = uses;
  const { state } = journal;
  for (;;) {
    const found = await surveyPatiently(uses);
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
    if (ending) return ending;

    const { runtime } = plan.spec;
    if (found.ready.length + found.waiting === 0) {
      await controls.sleep(runtime.interval || runtime.backoff, 'nothing to do; looking again');
      continue;
    }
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
