import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, valueAt } from '../sys/text/json.ts';
import { count, lastLines, oneLine } from '../sys/text/phrases.ts';
import { DEFAULT_FAIL_RULE } from './fail-rule.ts';
import { landingKeyIn } from './land.ts';
import { WORKER_KEYS } from './runtime.ts';
import type { FieldName, Spec } from './schema.ts';

export const DEFAULT_MAX_ROUNDS = 10;

/** A slug for a loop's name. It is empty if the name has no letter or digit that a file name could keep. */
export function slugFrom(name: string): string {
  const words =
    name
      .normalize('NFKD')
      .replace(/[\p{M}'’]/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, 64).replace(/-$/, '');
}

interface Default {
  value: unknown;
  note: string;
}

/** The defaults that apply, given the answers that are valid so far. */
export function defaultsFor({ loop_name, write_mode }: Partial<Spec>): Partial<Record<FieldName, Default>> {
  const slug = loop_name && slugFrom(loop_name);
  return {
    ...(slug && { loop_slug: { value: slug, note: `${slug}, made from the name.` } }),
    // In a loop that may write, these three change what it does, so someone has to choose them.
    ...(write_mode === 'diagnostic_only' && {
      human_only_blockers: { value: [], note: 'none were named.' },
      evidence_sources: { value: [], note: 'none were named.' },
      fail_condition_rule: { value: DEFAULT_FAIL_RULE, note: '3 failures on the same (target, symptom) pair.' },
    }),
    local_proxy_command: { value: 'none', note: 'none, so nothing is checked locally.' },
  };
}

const BY_PRESET = ", which is the preset's guess.";

/** The choices of a preset that are recorded with their values, since they decide what a run does. */
export function presetGuesses(answers: JsonObject): Partial<Record<FieldName, string>> {
  // A script's earlier lines only prepare for its last.
  const tests = [answers.local_proxy_command ?? []]
    .flat()
    .map((command) => lastLines(String(valueAt(command, 'run') ?? command), 1));
  const threshold = Number(valueAt(answers, 'fail_condition_rule.threshold'));
  return {
    write_mode: `write_mode: ${answers.write_mode}${BY_PRESET}`,
    local_proxy_command: `local_proxy_command: ${oneLine(tests.join(', '), 60)}${BY_PRESET}`,
    fail_condition_rule: `fail_condition_rule: stuck after ${count(threshold, 'failure')}${BY_PRESET}`,
  };
}

/** Whether a saved assumption still describes the answers. One about a field lapses when that field is changed. */
export function stillHolds(assumption: string, answers: JsonObject, valid: Partial<Spec>): boolean {
  // With one attempt a target, the rule decides nothing.
  if (assumption.startsWith('fail_condition_rule:') && valueAt(answers, 'runtime.safe_to_repeat') === false)
    return false;
  if (assumption.endsWith(BY_PRESET)) return Object.values(presetGuesses(answers)).includes(assumption);
  const defaults = Object.entries(defaultsFor({ ...valid, write_mode: 'diagnostic_only' }));
  return defaults.every(
    ([name, { value, note }]) => assumption !== `${name}: ${note}` || isDeepStrictEqual(answers[name], value),
  );
}

export function maxAttempts(spec: Spec): number {
  return spec.runtime.max_attempts ?? 3 * spec.fail_condition_rule.threshold;
}

/** The ledger's path, relative to the root unless the spec gives an absolute one. */
export function stateFileOf(spec: Spec): string {
  return spec.runtime.state_file ?? `.loop/${spec.loop_slug}/ledger.jsonl`;
}

/** The audit trail's path, relative to the root. */
export const trailPath = (slug: string): string => `.audit/${slug}.tsv`;

/** Whether the loop may write but names no worker, so that `run` has to be given one. */
export function lacksWorker({ write_mode, runtime }: Spec): boolean {
  return write_mode !== 'diagnostic_only' && WORKER_KEYS.every((key) => runtime[key] === undefined);
}

/** `runtime` with `worktree` where such a key implies it. The other defaults for `isolation` depend on the project. */
export function withImpliedIsolation(runtime: JsonObject): JsonObject {
  return runtime.isolation === undefined && landingKeyIn(runtime) ? { ...runtime, isolation: 'worktree' } : runtime;
}
