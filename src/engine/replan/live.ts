import { loadLoop } from '../../spec/loop.ts';
import { inRepository } from '../../spec/repositories.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { EXIT, LoopError } from '../../sys/errors.ts';
import { loadPlan } from '../../work/workers/plan.ts';
import type { Controls } from '../control/controls.ts';
import type { ControlReply } from '../control/requests.ts';
import type { CurrentPlan } from '../current-plan.ts';
import type { Pipeline } from '../pipeline.ts';
import { type RunOptions, settingsFor } from '../settings.ts';
import { assess, describeAssessment, freeze } from './assess.ts';

export const UNCHANGED = 'The spec is as the run froze it. There is nothing to replan.';

interface Dependencies {
  plan: CurrentPlan;
  journal: Journal;
  controls: Controls;
  pipeline?: Pipeline;
}

async function replan(
  { plan: current, journal, controls, pipeline }: Dependencies,
  options: RunOptions,
  dryRun: boolean,
): Promise<ControlReply> {
  const { loop, settings } = current;
  if (options.temporal)
    return {
      ok: false,
      message: 'Workers keep their own spec. Stop the run, restart them on the new one, and run again.',
    };
  if (!pipeline?.worker.adopt)
    return { ok: false, message: 'A diagnostic run looks once, so it has no plan to change.' };
  const plan = await loadPlan(inRepository(loadLoop(loop.specPath), loop.repository));
  const assessment = assess(journal.state, plan);
  if (assessment.differences.length === 0) return { ok: true, message: UNCHANGED };
  const change = describeAssessment(assessment);
  if (dryRun || assessment.refusals.length > 0) return { ok: assessment.refusals.length === 0, message: change };

  if (plan.loop.spec.write_mode === 'diagnostic_only') {
    controls.end({ exit: EXIT.unfinished, reason: 'It was replanned as diagnostic_only.' }, { now: true });
    return { ok: true, message: `${change}\nThe loop may no longer write, so the run is ending.` };
  }
  const { parallel, maxRounds, rungs } = settingsFor(plan.loop, { ...options, writeMode: settings.writeMode });
  await pipeline.worker.adopt(plan);
  pipeline.isolation.acceptOwnFiles?.();
  journal.emit({ type: 'replanned', change, ...freeze(plan) });
  if (maxRounds !== settings.maxRounds) {
    journal.emit({ type: 'budget', rounds_left: maxRounds && Math.max(0, maxRounds - journal.state.round.number) });
  }
  current.replace(plan.loop, { ...settings, parallel, maxRounds, rungs });
  return { ok: true, message: `${change}\nReplanned. It takes effect at the next step.` };
}

/** Answers `create-loop replan` from inside the run. A spec that is refused leaves the run as it was. */
export function replanLive(uses: Dependencies, options: RunOptions, dryRun: boolean): Promise<ControlReply> {
  return replan(uses, options, dryRun).catch((error: unknown) => {
    if (error instanceof LoopError) return { ok: false, message: error.message };
    throw error;
  });
}
