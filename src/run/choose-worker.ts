import type { CommandRunner } from '../exec/runner.ts';
import { InPlace } from '../landing/in-place.ts';
import type { CurrentLoop, Isolation } from '../landing/isolation.ts';
import { elsewhere } from '../landing/isolation.ts';
import { Landing } from '../landing/landing.ts';
import { inScratchCheckouts } from '../landing/scratch.ts';
import { inThrowawayCopy } from '../landing/throwaway.ts';
import type { RunPlan } from '../workers/plan.ts';
import type { WorkerChoice } from '../workers/replaceable.ts';
import { diagnosingAgent, ReplaceableWorker } from '../workers/replaceable.ts';
import type { Worker } from '../workers/worker.ts';
import type { CurrentPlan } from './current-plan.ts';
import type { RunOptions } from './settings.ts';
import { refuseLandingRemotely } from './settings.ts';

/** A worker that is ready, and the isolation that it works under. */
export interface WorkerHandle {
  worker: Worker;
  isolation: Isolation;
  /** Takes up a new plan, or throws and keeps the one that it had. */
  adopt?(plan: RunPlan): Promise<void>;
}

async function isolationFor(current: CurrentLoop, runner: CommandRunner, { warn }: WorkerChoice): Promise<Isolation> {
  switch (current.loop.spec.runtime.isolation) {
    case 'worktree':
      return Landing.open(current, runner);
    case 'scratch':
      return inScratchCheckouts(current, runner);
    case 'none':
      return new InPlace(current, warn);
  }
}

export async function chooseWorker(
  plan: RunPlan,
  current: CurrentLoop,
  runner: CommandRunner,
  choice: WorkerChoice,
): Promise<WorkerHandle> {
  const worker = new ReplaceableWorker(choice);
  await worker.adopt(plan);
  const isolation = await isolationFor(current, runner, choice);
  async function adopt(next: RunPlan): Promise<void> {
    await worker.adopt(next);
    isolation.acceptOwnFiles?.();
  }
  return { worker, isolation, adopt };
}

export function chooseDiagnostician(plan: RunPlan, choice: WorkerChoice): WorkerHandle {
  return { worker: diagnosingAgent(plan, choice), isolation: inThrowawayCopy() };
}

/** Who makes a run's attempts. Undefined for a run that only looks. */
export async function workerHandleFor(
  plan: RunPlan,
  current: CurrentPlan,
  runner: CommandRunner,
  options: RunOptions & WorkerChoice,
): Promise<WorkerHandle | undefined> {
  const { diagnose, temporal } = options;
  if (current.settings.writeMode === 'diagnostic_only' && !diagnose) return undefined;
  if (temporal === undefined)
    return diagnose ? chooseDiagnostician(plan, options) : chooseWorker(plan, current, runner, options);
  refuseLandingRemotely(plan.loop);
  const { Dispatcher } = await import('../temporal/dispatcher.ts');
  return { worker: await Dispatcher.connect(plan, { ...options, temporal }), isolation: elsewhere };
}

export async function closeWorker({ worker, isolation }: WorkerHandle): Promise<void> {
  await isolation.close?.();
  await worker.close?.();
}
