import type { CommandRunner } from '../spec/commands/runner.ts';
import { storeOf } from '../state/store.ts';
import { UsageError } from '../sys/errors.ts';
import { inThrowawayCopy } from '../work/isolation/throwaway.ts';
import type { RunPlan } from '../work/workers/plan.ts';
import type { WorkerChoice } from '../work/workers/replaceable.ts';
import { diagnosingAgent, ReplaceableWorker } from '../work/workers/replaceable.ts';
import type { Worker } from '../work/workers/worker.ts';
import type { IsolationOpener } from './choose-isolation.ts';
import { chooseIsolation } from './choose-isolation.ts';
import type { CurrentPlan } from './current-plan.ts';
import type { RunOptions } from './settings.ts';
import { refusePanesRemotely } from './settings.ts';
import { Draft } from './takeover/draft.ts';
import { personWorker } from './takeover/person-worker.ts';

/** A worker that is ready, and the isolation that it will work under. */
export interface WorkerHandle {
  worker: Worker;
  openIsolation: IsolationOpener;
}

export async function localWorker(plan: RunPlan, choice: WorkerChoice): Promise<Worker> {
  const worker = new ReplaceableWorker(choice);
  await worker.adopt(plan);
  return worker;
}

/** Who makes a run's attempts. Undefined for a run that only looks. */
export async function chooseWorker(
  plan: RunPlan,
  current: CurrentPlan,
  runner: CommandRunner,
  options: RunOptions & WorkerChoice,
): Promise<WorkerHandle | undefined> {
  const { diagnose, temporal, takeover, signal, warn } = options;
  const { writeMode, stateFile: ledgerPath } = current.settings;
  if (writeMode === 'diagnostic_only' && !diagnose) return undefined;
  const needs = {
    current,
    runner,
    ledgerPath,
    signal,
    warn,
    heldBackIn: options.pilot?.patch,
    room: options.shared?.room,
  };
  if (temporal !== undefined) {
    refusePanesRemotely(plan.loop);
    if (plan.programs.some((program) => program?.asksApproval))
      throw new UsageError(
        'A Temporal worker keeps no finished steps, so an approve step cannot go with --temporal.\n  Run the loop locally.',
      );
    const { Dispatcher } = await import('../work/temporal/dispatcher.ts');
    const fleet = await Dispatcher.connect(plan, { ...options, temporal, secrets: runner.secrets });
    if (diagnose) return { worker: fleet, openIsolation: async () => ({ isolation: fleet.isolation }) };
    try {
      return { worker: fleet, openIsolation: await chooseIsolation({ ...needs, fleet }) };
    } catch (error) {
      await fleet.close();
      throw error;
    }
  }
  if (diagnose)
    return { worker: diagnosingAgent(plan, options), openIsolation: async () => ({ isolation: inThrowawayCopy() }) };
  if (!takeover) return { worker: await localWorker(plan, options), openIsolation: await chooseIsolation(needs) };

  const draft = new Draft(storeOf(plan.loop), takeover.id);
  return { worker: personWorker(plan, options, takeover, draft), openIsolation: await chooseIsolation(needs) };
}
