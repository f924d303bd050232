import { EXIT, LoopError } from '../../errors.ts';
import { loadLoop } from '../../spec/loop.ts';
import { loadPlan } from '../../workers/plan.ts';
import type { WorkerHandle } from '../choose-worker.ts';
import type { ControlReply } from '../control/requests.ts';
import type { Run } from '../rounds/run.ts';
import { type RunOptions, settingsFor } from '../settings.ts';
import { assess, describeAssessment, freeze } from './assess.ts';

export const UNCHANGED = 'The spec is as the run froze it. There is nothing to replan.';

async function replan(
  run: Run,
  crew: WorkerHandle | undefined,
  options: RunOptions,
  dryRun: boolean,
): Promise<ControlReply> {
  const { loop, journal, settings } = run;
  if (options.temporal)
    return {
      ok: false,
      message: 'Workers keep their own spec. Stop the run, restart them on the new one, and run again.',
    };
  if (!crew?.adopt) return { ok: false, message: 'A diagnostic run looks once, so it has no plan to change.' };
  const plan = await loadPlan(loadLoop(loop.specPath));
  const assessment = assess(journal.state, plan);
  if (assessment.differences.length === 0) return { ok: true, message: UNCHANGED };
  const change = describeAssessment(assessment);
  if (dryRun || assessment.refusals.length > 0) return { ok: assessment.refusals.length === 0, message: change };

  if (plan.loop.spec.write_mode === 'diagnostic_only') {
    run.controls.end({ exit: EXIT.unfinished, reason: 'It was replanned as diagnostic_only.' }, { now: true });
    return { ok: true, message: `${change}\nThe loop may no longer write, so the run is ending.` };
  }
  const { parallel, maxRounds } = settingsFor(plan.loop, { ...options, writeMode: settings.writeMode });
  await crew.adopt(plan);
  journal.emit({ type: 'replanned', change, ...freeze(plan) });
  if (maxRounds !== settings.maxRounds) {
    journal.emit({ type: 'budget', rounds_left: maxRounds && Math.max(0, maxRounds - journal.state.round.number) });
  }
  // In place, since every part of the run reads the spec through this one object.
  Object.assign(loop.spec, plan.loop.spec);
  Object.assign(settings, { parallel, maxRounds });
  return { ok: true, message: `${change}\nReplanned. It takes effect at the next step.` };
}

/** Answers `create-loop replan` from inside the run. A spec that is refused leaves the run as it was. */
export function replanLive(
  run: Run,
  crew: WorkerHandle | undefined,
  options: RunOptions,
  dryRun: boolean,
): Promise<ControlReply> {
  return replan(run, crew, options, dryRun).catch((error: unknown) => {
    if (error instanceof LoopError) return { ok: false, message: error.message };
    throw error;
  });
}
