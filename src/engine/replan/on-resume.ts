import { relative } from 'node:path';
import { isUndecided, withDefaultIsolation } from '../../spec/isolation.ts';
import type { Loop } from '../../spec/loop.ts';
import { resolveAnswers } from '../../spec/resolve.ts';
import type { Unfinished } from '../../state/journal/open.ts';
import type { Store } from '../../state/store.ts';
import { UsageError } from '../../sys/errors.ts';
import { loadPlan, type RunPlan } from '../../work/workers/plan.ts';
import type { RunOptions } from '../settings.ts';
import { assess, describeAssessment } from './assess.ts';

/** The plan to run with, and what has changed if the run is one that takes up a new plan as it carries on. */
export async function planToRun(
  loop: Loop,
  store: Store,
  unfinished: Unfinished | undefined,
  { replan, keepPlan }: RunOptions,
): Promise<{ plan: RunPlan; change?: string }> {
  const frozen = unfinished?.state.opening;
  if (keepPlan && frozen?.answers) {
    const { spec, answers } = resolveAnswers(frozen.answers);
    if (spec)
      return { plan: await loadPlan(withDefaultIsolation({ ...loop, spec, answers }), { frozen: frozen.files }) };
  }
  // A run may have decided since the loop was loaded.
  const plan = await loadPlan(isUndecided(loop) ? withDefaultIsolation(loop) : loop);
  const assessment = unfinished && assess(unfinished.state, plan);
  if (!unfinished || !assessment?.differences.length) return { plan };

  const change = describeAssessment(assessment);
  if (replan && assessment.refusals.length === 0) return { plan, change };
  const choices = [
    ...(assessment.refusals.length === 0 ? ['Add --replan to carry on with the new spec.'] : []),
    'Add --keep-plan to finish the run as it was planned.',
    `To give the run up instead, delete ${relative('.', store.runFolder(unfinished.id))}.`,
  ];
  throw new UsageError(`The spec has changed since a run that is unfinished.\n${change}\n${choices.join('\n')}`);
}
