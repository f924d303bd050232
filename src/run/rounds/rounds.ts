import type { Ending } from '../../journal/events.ts';
import { DiscoveryError } from '../../targets/discover.ts';
import type { Worker } from '../../workers/worker.ts';
import { decideEnding, MAX_OUTAGE_ROUNDS, pauseAfter } from './next.ts';
import { playRound } from './round.ts';
import type { Run } from './run.ts';
import { type Survey, survey } from './survey.ts';
import { closeRound } from './trail-rows.ts';

/** Under `--watch`, a failed discovery is waited out. It is still never taken for an empty list. */
async function surveyPatiently(run: Run): Promise<Survey> {
  const { controls } = run;
  for (let failures = 1; ; failures++) {
    try {
      return await survey(run);
    } catch (error) {
      if (!(run.settings.watch && error instanceof DiscoveryError)) throw error;
      run.journal.warn(error.message);
      await controls.sleep(pauseAfter(failures, run.loop.spec.runtime), 'discovery failed; trying again');
      if (await controls.mayProceed()) continue;
      controls.signal.throwIfAborted();
      throw error;
    }
  }
}

/** Discover, judge, work; and again, until something ends it. A discovery always comes last. */
export async function runRounds(run: Run, worker: Worker): Promise<Ending> {
  const { journal, controls, settings } = run;
  const { state } = journal;
  for (;;) {
    const found = await surveyPatiently(run);
    // After a crash, the round goes on with the targets that it had not reached.
    const unreached = state.round.phase === 'playing' ? found.ready.filter((id) => !state.round.worked.has(id)) : [];
    if (state.round.phase === 'playing' && unreached.length === 0) journal.emit({ type: 'round_played' });
    closeRound(run);

    const decide = (): Ending | undefined => {
      const hasRounds = state.roundsLeft !== 0 || unreached.length > 0;
      return decideEnding({
        survey: found,
        watch: settings.watch,
        hasRounds,
        outageRounds: state.outageRounds,
        imposed: controls.ending,
      });
    };
    if (!decide()) await controls.mayProceed();
    controls.signal.throwIfAborted();
    const ending = decide();
    if (ending) return ending;

    const { runtime } = run.loop.spec;
    if (found.ready.length + found.waiting === 0) {
      await controls.sleep(runtime.interval || runtime.backoff, 'nothing to do; looking again');
      continue;
    }
    if (unreached.length === 0)
      journal.emit({ type: 'round_started', round: state.round.number + 1, targets: found.ready.length });
    await playRound(run, worker, unreached.length > 0 ? unreached : found.ready);
    journal.emit({ type: 'round_played' });

    if (state.roundsLeft !== 0 && state.outageRounds < MAX_OUTAGE_ROUNDS) {
      await controls.sleep(
        Math.max(pauseAfter(state.quietRounds, runtime), (state.round.heldUntil ?? 0) - Date.now()),
        state.quietRounds > 0 ? 'nothing moved; next round' : 'next round',
      );
    }
  }
}
