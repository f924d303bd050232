import { DiscoveryError } from '../../measure/command.ts';
import { messageOf, OutageError } from '../../sys/errors.ts';
import { Interruption } from '../control/controls.ts';
import { MAX_OUTAGE_ROUNDS, pauseAfter } from './next.ts';
import type { RoundDependencies } from './round.ts';

/** Waits out an outage, and under `--watch` a failed discovery too. Neither is ever taken for an answer. */
export async function patiently<Result>(
  { plan, journal, controls }: RoundDependencies,
  ask: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    try {
      return await ask();
    } catch (error) {
      const isOutage = error instanceof OutageError && failures < MAX_OUTAGE_ROUNDS && !plan.settings.once;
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
export async function publish(
  { plan, journal, controls, list }: RoundDependencies,
  earlierTries: number,
): Promise<boolean> {
  try {
    return (await list.delivery?.publish(controls.signal)) ?? false;
  } catch (error) {
    if (!(error instanceof OutageError) || earlierTries + 1 >= MAX_OUTAGE_ROUNDS || plan.settings.once) throw error;
    journal.warn(error.message);
    await controls.sleep(pauseAfter(earlierTries + 1, plan.spec.runtime), 'an outage; trying again');
    return true;
  }
}
