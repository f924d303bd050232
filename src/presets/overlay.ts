import type { Resolution } from '../spec/resolve.ts';
import { WORKER_KEYS } from '../spec/runtime.ts';
import { isObject, type JsonObject } from '../text/json.ts';
import type { Preset } from './presets.ts';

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

/** Puts the preset's success criteria into the open question about them, if there is one. */
export function withProposal(resolution: Resolution, { criteria }: Preset): Resolution {
  const proposed = criteria.map((criterion) => `- ${criterion}`).join('\n');
  const advice = `The preset proposes:\n${proposed}\nTake these with --accept-criteria, or give your own in --answers.`;
  const openQuestions = resolution.openQuestions.map((open) =>
    open.field === 'success_criteria' ? { ...open, question: `${open.question} ${advice}`, proposal: criteria } : open,
  );
  return { ...resolution, openQuestions };
}
