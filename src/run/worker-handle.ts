import { UsageError } from '../errors.ts';
import type { RunState } from '../journal/state.ts';
import type { RunPlan } from '../workers/plan.ts';
import { chooseDiagnostician, chooseWorker, type WorkerHandle } from './choose-worker.ts';
import { type RunOptions, refuseLandingRemotely, type Settings } from './settings.ts';

/** Attempts that a killed run left with Temporal may still be going, so only the same queue can carry that run on. */
export function requireSameFleet({ opening, active }: RunState, { temporal, taskQueue }: RunOptions): void {
  const fleet = opening?.fleet;
  if (!fleet || active.size === 0 || (temporal && taskQueue === fleet.task_queue)) return;
  const queue = fleet.task_queue ? `--task-queue ${fleet.task_queue}` : 'no --task-queue';
  throw new UsageError(
    `An unfinished run has attempts under way in Temporal.\n  Rejoin them with --temporal ${fleet.address}, and ${queue}.`,
  );
}

/** Who makes this run's attempts. Undefined for a run that only looks. */
export async function workerHandleFor(
  plan: RunPlan,
  { writeMode }: Settings,
  options: RunOptions,
  warn: (text: string) => void,
): Promise<WorkerHandle | undefined> {
  const { diagnose, temporal } = options;
  if (writeMode === 'diagnostic_only' && !diagnose) return undefined;
  if (temporal === undefined) return (diagnose ? chooseDiagnostician : chooseWorker)(plan, { ...options, warn });
  refuseLandingRemotely(plan.loop);
  const { Dispatcher } = await import('../temporal/dispatcher.ts');
  return { worker: await Dispatcher.connect(plan, { ...options, temporal, warn }) };
}
