import { isDeepStrictEqual } from 'node:util';
import { withDefaultIsolation } from '../../spec/isolation.ts';
import { landOf } from '../../spec/land.ts';
import { resolveAnswers } from '../../spec/resolve.ts';
import type { Spec } from '../../spec/schema.ts';
import { type Checkpoint, fingerprintIn, isWholeStep, loopsUnderWay } from '../../state/checkpoint.ts';
import type { FrozenPlan } from '../../state/journal/events.ts';
import type { RunState } from '../../state/journal/state.ts';
import { toJson } from '../../sys/text/json.ts';
import { count, oneLine } from '../../sys/text/phrases.ts';
import type { RunPlan } from '../../work/workers/plan.ts';
import { type Difference, differences } from './difference.ts';

/** What taking up a new plan would mean for a run. */
export interface Assessment {
  differences: Difference[];
  /** The first step that is not as it was. */
  changePoint?: string;
  /** Finished steps whose results would be set aside. */
  displaced: { id: string; step: string; times: number }[];
  refusals: string[];
}

const WRITE_MODES_BY_REACH = ['diagnostic_only', 'choose_each_run', 'worker_owned_writes'];

/** What a run has already gone by, and so cannot change. Each is read with its default filled in. */
const FIXED: [field: string, read: (spec: Spec) => unknown, why: string][] = [
  [
    'target_identity_key',
    (spec) => spec.target_identity_key,
    'Targets would get other ids, and those under the old ones would look fixed.',
  ],
  ['root', (spec) => spec.root, "It says where the run's own state is."],
  ['loop_slug', (spec) => spec.loop_slug, "It says where the run's own state is."],
  ['runtime.state_file', (spec) => spec.runtime.state_file, "It says where the run's own state is."],
  ['runtime.isolation', (spec) => spec.runtime.isolation, 'Attempts have started under the old one.'],
  ['runtime.sandbox', (spec) => spec.runtime.sandbox, 'Attempts have started under the old one.'],
  ['runtime.land.to', (spec) => landOf(spec).to, 'Changes are on their way to the old destination.'],
  ['runtime.land.branch', (spec) => spec.runtime.land?.branch, 'Changes are on their way to the old destination.'],
];

/** Every step's label by its fingerprint, in the order written. */
const labelsOf = ({ programs }: RunPlan): Map<string, string> =>
  new Map(programs.flatMap((program) => [...(program?.labels ?? [])]));

export function freeze(plan: RunPlan): FrozenPlan {
  return { answers: plan.loop.answers, files: plan.files, fingerprints: [...labelsOf(plan).keys()] };
}

function comparable({ answers, files = {} }: FrozenPlan): unknown {
  // None of these three changes what a run does.
  return { runtime: {}, ...answers, assumptions: undefined, sample: undefined, workflow: undefined, files };
}

export function assess(state: RunState, plan: RunPlan): Assessment {
  const old: FrozenPlan = state.opening ?? {};
  const found = differences(comparable(old), comparable(freeze(plan)));
  const labels = labelsOf(plan);
  const oldFingerprints = new Set(old.fingerprints);
  const isDisplaced = ({ key }: Checkpoint): boolean =>
    oldFingerprints.has(fingerprintIn(key)) && !labels.has(fingerprintIn(key));

  const { spec, answers } = resolveAnswers(old.answers ?? {});
  const oldSpec = spec && withDefaultIsolation({ spec, answers, root: plan.loop.root }).spec;
  const refusals = FIXED.flatMap(([field, read, why]) =>
    oldSpec && !isDeepStrictEqual(read(oldSpec), read(plan.loop.spec))
      ? `${field} cannot change in the middle of a run. ${why}`
      : [],
  );
  const reach = (mode: unknown): number => WRITE_MODES_BY_REACH.indexOf(String(mode));
  if (reach(plan.loop.spec.write_mode) > reach(old.answers?.write_mode)) {
    refusals.push(
      `It widens write_mode from ${old.answers?.write_mode} to ${plan.loop.spec.write_mode}, and a run's writes never widen.`,
    );
  }

  const displaced: Assessment['displaced'] = [];
  for (const [id, checkpoints] of state.checkpoints) {
    for (const step of new Set(
      loopsUnderWay(checkpoints)
        .filter(isDisplaced)
        .map((loop) => loop.step),
    )) {
      refusals.push(
        `It reaches into the for_each "${step}", which is under way for ${oneLine(id)}. Its finished items would be done again.`,
      );
    }
    const times = new Map<string, number>();
    for (const checkpoint of checkpoints.values()) {
      if (isDisplaced(checkpoint) && isWholeStep(checkpoint.key))
        times.set(checkpoint.step, (times.get(checkpoint.step) ?? 0) + 1);
    }
    displaced.push(...[...times].map(([step, amount]) => ({ id, step, times: amount })));
  }
  if (displaced.length > 0 && plan.loop.spec.runtime.safe_to_repeat === false)
    refusals.push('Finished steps would run again, and runtime.safe_to_repeat is false.');
  const changePoint = [...labels].find(([fingerprint]) => !oldFingerprints.has(fingerprint))?.[1];
  return { differences: found, changePoint, displaced, refusals };
}

export function describeAssessment({ differences: found, changePoint, displaced, refusals }: Assessment): string {
  const shown = (value: unknown): string => (value === undefined ? '(nothing)' : oneLine(toJson(value), 300));
  const again = displaced.map(
    ({ id, step, times }) => `  ${oneLine(id)}: ${step}${times > 1 ? ` (${count(times, 'time')})` : ''}`,
  );
  return [
    'What has changed',
    ...found.map(({ field, before, after }) => `  ${oneLine(field)}\n    - ${shown(before)}\n    + ${shown(after)}`),
    ...(changePoint ? [`The change point is the step "${changePoint}". Results from before it are kept.`] : []),
    ...(again.length > 0
      ? ['Finished steps that would run again, if they are still there', ...again]
      : ['No finished step would run again.']),
    ...refusals.map((refusal) => `Refused: ${refusal}`),
  ].join('\n');
}
