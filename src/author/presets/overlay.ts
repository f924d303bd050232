import { isDeepStrictEqual } from 'node:util';
import { presetGuesses } from '../../spec/defaults.ts';
import { type Resolution, resolveAnswers } from '../../spec/resolve.ts';
import { WORKER_KEYS } from '../../spec/runtime.ts';
import { FIELD_NAMES } from '../../spec/schema.ts';
import { isObject, type JsonObject, valueAt } from '../../sys/text/json.ts';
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
function withProposal(resolution: Resolution, { name, criteria }: Preset): Resolution {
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

/** A proposed criterion that comes back word for word gets its gates again. */
function withGates(given: unknown, { criteria, acceptedCriteria }: Preset): unknown {
  return Array.isArray(given) ? given.map((each) => acceptedCriteria[criteria.indexOf(each)] ?? each) : given;
}

/** Records as an assumption each answer that is still the preset's, and that the user did not give. */
function withGuesses(resolution: Resolution, preset: Preset, own: JsonObject): Resolution {
  const { answers, assumptions } = resolution;
  const proposed = resolveAnswers(preset.answers).answers;
  const isGuess = (field: string): boolean =>
    valueAt(own, field) === undefined &&
    valueAt(preset.answers, field) !== undefined &&
    isDeepStrictEqual(valueAt(answers, field), valueAt(proposed, field));
  const notes = presetGuesses(answers);
  const fields = FIELD_NAMES.filter((field) => !field.startsWith('loop_') && isGuess(field));
  const settings = Object.keys(proposed.runtime ?? {}).filter((key) => isGuess(`runtime.${key}`));
  const others = [...fields.filter((field) => !notes[field]), ...settings];
  const guesses = [
    ...fields.flatMap((field) => notes[field] ?? []),
    ...(others.length > 0
      ? [`When the loop was made, the preset ${preset.name} also supplied ${others.join(', ')}.`]
      : []),
  ];
  return resolveAnswers({
    ...answers,
    success_criteria: withGates(answers.success_criteria, preset),
    assumptions: [...assumptions, ...guesses],
  });
}

/** Says what the preset has guessed in complete answers, or what it proposes for those that are not. */
export function creditPreset(resolution: Resolution, preset: Preset, own: JsonObject = {}): Resolution {
  return resolution.spec ? withGuesses(resolution, preset, own) : withProposal(resolution, preset);
}
