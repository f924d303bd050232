import { UsageError } from '../errors.ts';
import { Guard } from '../landing/in-place.ts';
import { Landing } from '../landing/landing.ts';
import { inScratchWorktrees } from '../landing/scratch.ts';
import { inThrowawayCopy } from '../landing/throwaway.ts';
import type { Loop } from '../spec/loop.ts';
import type { RunPlan } from '../workers/plan.ts';
import { type Choice, chosenAgent, ReplaceableWorker } from '../workers/replaceable.ts';
import type { Worker } from '../workers/worker.ts';

/** A worker that has passed its own check, and can be given a new plan. */
export interface WorkerHandle {
  worker: Worker;
  adopt?(plan: RunPlan): Promise<void>;
}

function isolated(loop: Loop, doer: ReplaceableWorker, choice: Choice): Worker {
  switch (loop.spec.runtime.isolation) {
    case 'worktree':
      return new Landing(loop, doer);
    case 'scratch':
      return inScratchWorktrees(loop, doer);
    case 'none':
      return new Guard(loop, doer, choice.warn);
  }
}

export async function chooseWorker(plan: RunPlan, choice: Choice): Promise<WorkerHandle> {
  const doer = new ReplaceableWorker(choice);
  await doer.adopt(plan);
  const worker = isolated(plan.loop, doer, choice);
  await worker.check?.();
  async function adopt(next: RunPlan): Promise<void> {
    await doer.adopt(next);
    if (worker instanceof Guard) worker.acceptOwnFiles();
  }
  return { worker, adopt };
}

export async function chooseDiagnostician(plan: RunPlan, choice: Choice): Promise<WorkerHandle> {
  const agent = chosenAgent(plan, choice, { diagnose: true });
  if (!agent) throw new UsageError('--diagnose asks an agent. Add --agent claude, or set runtime.agent in the spec.');
  await agent.check?.();
  return { worker: inThrowawayCopy(agent) };
}
