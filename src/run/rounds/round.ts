import { OutageError } from '../../errors.ts';
import type { Journal } from '../../journal/writer.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { ledgerStatus } from '../../ledger/standings.ts';
import { DiscoveryError } from '../../targets/discover.ts';
import type { Target } from '../../targets/identity.ts';
import type { Attempts } from '../attempts/attempt.ts';
import type { Controls } from '../control/controls.ts';
import type { CurrentPlan } from '../current-plan.ts';
import { inParallel } from '../in-parallel.ts';
import type { Surveyor } from '../survey.ts';
import type { TargetList } from '../target-list.ts';

export interface RoundDependencies {
  plan: CurrentPlan;
  journal: Journal;
  ledger: Ledger;
  controls: Controls;
  list: TargetList;
  surveyor: Surveyor;
  attempts: Attempts;
}

/** Hands out targets as they stand now, from a list that is never older than `refresh_after`. */
function freshTargets({
  controls,
  journal,
  list,
  surveyor,
}: RoundDependencies): (id: string) => Promise<Target | undefined> {
  const surveyed = list.targets;
  let refreshing: Promise<void> | undefined;
  let isListUnknown = false;

  async function refresh(): Promise<void> {
    try {
      await list.rebuild(controls.attemptSignal);
    } catch (error) {
      // The round ends here. The discovery that follows it says whether the run can go on.
      if (error instanceof DiscoveryError || error instanceof OutageError) journal.warn(error.message);
      else if (!controls.attemptSignal.aborted) throw error;
      isListUnknown = true;
    } finally {
      refreshing = undefined;
    }
  }

  return async (id) => {
    if (list.isStale && !isListUnknown) refreshing ??= refresh();
    if (refreshing) await refreshing;
    const target = isListUnknown ? undefined : list.current(id);
    if (!target || list.targets === surveyed) return target;
    // What the survey said of its blockers and checks is as old as the list that was replaced.
    return (await surveyor.settle(target, true)).isReady ? target : undefined;
  };
}

/** Gives each of `ids` one attempt, unless the run is ended first. */
export async function playRound(uses: RoundDependencies, ids: string[]): Promise<void> {
  const { plan, journal, ledger, controls, attempts } = uses;
  const currentTarget = freshTargets(uses);
  journal.show({ type: 'doing', text: 'working' });

  await inParallel(controls, plan.settings.parallel, ids, async (id) => {
    attempts.holdToBudget();
    if (!(await controls.mayProceed()) || journal.state.round.heldUntil !== undefined) return;
    const target = await currentTarget(id);
    // A person or a script may have blocked it since the survey.
    ledger.refresh();
    if (!target || ledgerStatus(id, ledger.standings.of(id), plan.spec) !== 'open') return;
    if (await controls.mayProceed()) await attempts.attempt(target);
  });
}
