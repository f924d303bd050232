import { withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { requireOneRepository } from '../../spec/repositories.ts';
import { findUnfinished } from '../../state/journal/open.ts';
import { Journal } from '../../state/journal/writer.ts';
import { Lock } from '../../state/lock.ts';
import { liveRun } from '../../state/lock-file.ts';
import { type Store, storeOf } from '../../state/store.ts';
import { UsageError } from '../../sys/errors.ts';
import type { RunPlan } from '../../work/workers/plan.ts';
import { loadPlan } from '../../work/workers/plan.ts';
import { sendRequest } from '../control/requests.ts';
import { refuseInsideAttempt } from '../overrides.ts';
import { assess, describeAssessment, freeze } from './assess.ts';
import { UNCHANGED } from './live.ts';

const NO_RUN = 'No run is under way or unfinished. The next one reads the spec as it is.';

async function replanUnfinished(store: Store, plan: RunPlan, dryRun: boolean): Promise<string> {
  const unfinished = await findUnfinished(store, ({ write_mode }) => write_mode === 'worker_owned_writes');
  if (!unfinished) return NO_RUN;
  const assessment = assess(unfinished.state, plan);
  if (assessment.differences.length === 0) return UNCHANGED;
  const change = describeAssessment(assessment);
  if (assessment.refusals.length > 0) throw new UsageError(change);
  if (dryRun) return change;
  const journal = new Journal(store, unfinished.id, unfinished.state);
  journal.emit({ type: 'replanned', change, ...freeze(plan) });
  journal.secure();
  journal.close();
  return `${change}\nReplanned. "create-loop run" carries on with it.`;
}

/** Has the run that is under way, or unfinished, take up the spec as it is now. Returns what that means. */
export async function replanLoop(loop: Loop, { dryRun = false } = {}): Promise<string> {
  requireOneRepository(loop);
  if (!dryRun) refuseInsideAttempt(loop, 'replan');
  const store = storeOf(loop);
  if (liveRun(store)) return sendRequest(store, { action: 'replan', dryRun });
  const plan = await loadPlan(loop);
  if (store.runs().length === 0) return NO_RUN;

  return withRunner(async ({ temp }) => {
    const lock = await Lock.acquire(store, temp);
    return replanUnfinished(store, plan, dryRun).finally(() => lock.release());
  });
}
