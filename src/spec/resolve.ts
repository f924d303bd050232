import type * as z from 'zod';
import { isObject, type JsonObject, toJson } from '../sys/text/json.ts';
import { crossFieldErrors, type ValidFields, warnings } from './cross-field.ts';
import { defaultsFor, stillHolds, withImpliedIsolation } from './defaults.ts';
import { improveErrors } from './improve-rules.ts';
import { inheritSource } from './lines.ts';
import { migrate } from './migrate.ts';
import { exampleOf, MAX_UNKNOWN_KEYS, unknownKeyMessage } from './primitives.ts';
import { defaultWording, type Problem, problemsOf } from './problems.ts';
import { runtimeSchema } from './runtime.ts';
import { type Answers, FIELD_NAMES, type FieldName, type Spec, specSchema } from './schema.ts';
import { scriptOf, type TestCommand } from './test-command.ts';

export interface OpenQuestion {
  field: FieldName;
  question: string;
}

export interface Resolution {
  /** The answers as given, with the defaults and assumptions filled in: what a `.loop.yaml` holds. */
  answers: Answers;
  /** Present when there is no error and no open question. */
  spec?: Spec;
  /** The given fields that have no mistake of their own, in the spec's shape. */
  valid: ValidFields;
  assumptions: string[];
  errors: Problem[];
  warnings: Problem[];
  openQuestions: OpenQuestion[];
}

export const QUESTIONS: Record<FieldName, string> = {
  loop_name: 'What should the loop be called?',
  loop_slug: 'What should its files be called?',
  goal: 'What is true once the loop has nothing left to do?',
  motivation: 'Why does this need a loop?',
  target_scope: 'What does it watch?',
  target_discovery_command: 'Which command lists the targets that are left?',
  target_identity_key: 'What names a target from one round to the next?',
  success_criteria: 'What would prove that one target is really done?',
  human_only_blockers: 'What must be left to a person?',
  evidence_sources: 'Where should a worker look first?',
  fail_condition_rule: 'When should the loop give up on a target?',
  local_proxy_command: 'Which quick local command stands in for the real check?',
  write_mode: 'May the loop change things, or only look?',
};

/** Parses key by key, so that one mistake hides neither the other mistakes nor the valid fields. */
function parseEach(
  shape: Record<string, z.ZodType>,
  given: JsonObject,
  prefix: string[],
  errors: Problem[],
): JsonObject {
  const valid: JsonObject = {};
  let unknownKeys = 0;
  for (const [key, value] of Object.entries(given)) {
    const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (!schema) {
      if (++unknownKeys > MAX_UNKNOWN_KEYS) continue;
      const belongsInRuntime = prefix.length === 0 && Object.hasOwn(runtimeSchema.shape, key);
      const message = belongsInRuntime ? 'belongs under "runtime".' : unknownKeyMessage(key, Object.keys(shape));
      errors.push({ field: [...prefix, key].join('.'), message });
      continue;
    }
    const result = schema.safeParse(value, { error: defaultWording, jitless: true });
    if (result.success) {
      valid[key] = result.data;
      continue;
    }
    for (const { field, message } of problemsOf(result.error, [...prefix, key])) {
      errors.push({ field, message: `${message}\nA valid ${key} is ${toJson(exampleOf(schema))}.` });
    }
  }
  return valid;
}

/** Drops keys that have no value, as in a half-filled YAML file. */
function withoutBlanks(given: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null && value !== undefined));
}

/** Gives the parsed `local_proxy_command` both the shapes that it has in a spec. */
function withTests<Fields extends { local_proxy_command?: TestCommand[] }>({
  local_proxy_command: tests = [],
  ...fields
}: Fields) {
  return { ...fields, tests, local_proxy_command: scriptOf(tests) };
}

/** Validates answers and fills in the defaults. It reports every problem at once, and never throws. */
export function resolveAnswers(input: JsonObject): Resolution {
  const given = withoutBlanks(migrate(input));
  inheritSource(given, input);
  if (isObject(given.runtime)) given.runtime = withoutBlanks(given.runtime);

  const errors: Problem[] = [];
  const { runtime, ...fields } = given;
  const implied = isObject(runtime) ? withImpliedIsolation(runtime) : {};
  const valid = {
    ...withTests(parseEach(specSchema.shape, isObject(runtime) || runtime === undefined ? fields : given, [], errors)),
    runtime: parseEach(runtimeSchema.shape, implied, ['runtime'], errors),
  } as ValidFields;
  errors.push(...crossFieldErrors(valid));
  // One that has a mistake in it is not missing.
  if (valid.runtime.improve || !implied.improve) errors.push(...improveErrors(valid));

  const known = { loop_name: valid.loop_name, write_mode: valid.write_mode };
  const defaults = defaultsFor(known);
  const assumptions = (valid.assumptions ?? []).filter((assumption) => stillHolds(assumption, given, known));
  const openQuestions: OpenQuestion[] = [];
  for (const field of FIELD_NAMES.filter((name) => given[name] === undefined)) {
    const fallback = defaults[field];
    if (fallback) {
      given[field] = fallback.value;
      assumptions.push(`${field}: ${fallback.note}`);
    } else if (field !== 'loop_slug') {
      openQuestions.push({ field, question: QUESTIONS[field] });
    } else if (valid.loop_name) {
      openQuestions.push({ field, question: `The name has no a-z or 0-9 to make one from. ${QUESTIONS[field]}` });
    }
  }

  const answers = {
    ...given,
    ...(valid.fail_condition_rule && { fail_condition_rule: valid.fail_condition_rule }),
    ...(valid.write_mode && { write_mode: valid.write_mode }),
    assumptions: [...new Set(assumptions)],
  };
  const isComplete = errors.length === 0 && openQuestions.length === 0;
  const spec = isComplete
    ? withTests(specSchema.parse({ ...answers, runtime: implied }, { jitless: true }))
    : undefined;
  return {
    answers,
    spec,
    valid,
    assumptions: answers.assumptions,
    errors,
    warnings: [...warnings(valid)],
    openQuestions,
  };
}
