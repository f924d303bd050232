import { strictObject } from '../../../spec/primitives.ts';
import type { StepResult } from '../../../state/checkpoint.ts';
import type { StepContext } from '../context.ts';
import { builtInKind, type Runnable, stepList } from '../kind.ts';
import { EndAttempt, success } from '../result.ts';

/** Once `finally` has run for an outage, what `do` had set up is gone, so the next attempt starts this step over. */
const CLEANED_UP = 'cleaned up';

export const tryStep = builtInKind({
  name: 'try',
  fields: { try: strictObject({ do: stepList, catch: stepList.optional(), finally: stepList.optional() }) },
  example: {
    try: { do: [{ run: './migrate.sh' }], catch: [{ run: './roll-back.sh' }], finally: [{ run: './unlock.sh' }] },
  },
  describe: ({ try: parts }, list) => [
    'Try these.',
    list(parts.do),
    ...(parts.catch ? ['If one fails:', list(parts.catch)] : []),
    ...(parts.finally ? ['In any case, last:', list(parts.finally)] : []),
  ],
  compile(step, compiler) {
    const body = compiler.steps(['try', 'do'], step.try.do);
    const part = (name: 'catch' | 'finally'): Runnable | undefined =>
      step.try[name] && compiler.steps(['try', name], step.try[name]);
    const [rescue, cleanUp] = [part('catch'), part('finally')];

    async function attempt(context: StepContext): Promise<StepResult> {
      const last = await body(context);
      return last.ok || !rescue
        ? last
        : rescue(context.with({ last, iter: { ...context.iter, previous: last.detail } }));
    }

    return async (outer) => {
      let context = outer;
      while (context.recall(CLEANED_UP)) context = context.with({ position: `${context.position}~` });
      const result = await attempt(context).catch(async (error: unknown) => {
        if (!(error instanceof EndAttempt) || !cleanUp) throw error;
        await cleanUp(context);
        if (error.result.outcome === 'infra') await context.checkpoint(success(null), CLEANED_UP);
        throw error;
      });
      const cleaned = await cleanUp?.(context.with({ last: result }));
      return result.ok && cleaned?.ok === false ? cleaned : result;
    };
  },
});
