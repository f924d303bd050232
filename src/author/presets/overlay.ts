import type { Resolution } from '../../spec/resolve.ts';
import { WORKER_KEYS } from '../../spec/runtime.ts';
import { isObject, type JsonObject } from '../../sys/text/json.ts';
import type { Preset } from './preset.ts';

/** Whether the answers name a worker. */
export function namesWorker({ runtime }: JsonObject): boolean {
  return isObject(runtime) && WORKER_KEYS.some((key) => (runtime[key] ?? undefined) !== undefined);
}

/**
 * Merges `answers` over `base`, field by field, and `runtime` key by key. A key with no value removes the base's value.
 */
export function overlay(base: JsonObject, answers: JsonObject): JsonObject {
  const own = answers.runtime ?? {};
  if (!isObject(base.runtime) || !isObject(own)) return { ...base, ...answers };
  const kept = Object.entries(base.runtime).filter(
    ([key]) => !(WORKER_KEYS.some((workerKey) => workerKey === key) && namesWorker(answers)),
  );
  return { ...base, ...answers, runtime: { ...Object.fromEntries(kept), ...own } };
}

/** Says, in each open question that the preset can help with, how it can. */
export function withProposal(resolution: Resolution, { name, criteria }: Preset): Resolution {
  const proposed = criteria.map((criterion) => `- ${criterion}`).join('\n');
  const advice = `The preset proposes:\n${proposed}\nTake these with --accept-criteria, or give your own in --answers.`;
  const openQuestions = resolution.openQuestions.map((open) => {
    if (open.field === 'success_criteria')
      return { ...open, question: `${open.question} ${advice}`, proposal: criteria };
    if (open.field === 'target_discovery_command' && name === 'pattern')
      return { ...open, question: `${open.question} To search for some text, use --preset pattern=TEXT.` };
    return open;
  });
  return { ...resolution, openQuestions };
}
