import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DiscoveryError } from '../../measure/command.ts';
import type { Ending } from '../../state/journal/events.ts';
import { EXIT, messageOf, OutageError } from '../../sys/errors.ts';
import { publish as publishFile } from '../../sys/files/publish.ts';
import { readJsonFile } from '../../sys/files/read.ts';
import { Interruption } from '../control/controls.ts';
import { LONG_OUTAGE, MAX_OUTAGE_ROUNDS, pauseAfter } from './next.ts';
import type { RoundDependencies } from './round.ts';

/** Waits out an outage, and a failed discovery too under `--watch` or while `health` fails. Neither is ever taken for an answer. */
export async function patiently<Result>(
  { plan, journal, controls, outages }: RoundDependencies,
  ask: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    try {
      return await ask();
    } catch (error) {
      const mayWait = failures < MAX_OUTAGE_ROUNDS && !plan.settings.once;
      const isOutage =
        mayWait &&
        (error instanceof OutageError ||
          (error instanceof DiscoveryError && !(await outages.isHealthy(controls.signal))));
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

/**
 * How the run ends, given any outage that ends it. A person is told of one that has lasted, and with `--once` its rounds are
 * counted from run to run.
 */
export async function reportingOutage(uses: RoundDependencies, ending: Ending, ready: string[]): Promise<Ending> {
  const { plan, journal, controls, list, notifier } = uses;
  let rounds = journal.state.outageRounds;
  if (plan.settings.once) {
    const path = join(journal.store.folder, 'outage.json');
    rounds &&= 1 + (Number(readJsonFile(path)) || 0);
    if (rounds > 0) publishFile(path, String(rounds));
    else rmSync(path, { force: true });
  }
  const isLong =
    ending === LONG_OUTAGE || (rounds >= MAX_OUTAGE_ROUNDS && ending.exit === EXIT.unfinished && plan.settings.once);
  if (isLong && rounds === MAX_OUTAGE_ROUNDS) {
    const heldUp = ready.flatMap((id) => list.targets.get(id) ?? []);
    await notifier.tell(heldUp, 'outage', LONG_OUTAGE.reason, controls.signal);
  }
  return isLong ? LONG_OUTAGE : withRefusal(uses, ending);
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

/** A run that could not open a pull request needs a person, however else it would have ended. */
export function withRefusal({ list }: RoundDependencies, ending: Ending): Ending {
  const reason = list.delivery?.refusal;
  const isOrdinary = [EXIT.done, EXIT.unfinished, EXIT.needsPerson].some((exit) => exit === ending.exit);
  return reason && isOrdinary ? { exit: EXIT.needsPerson, reason } : ending;
}
