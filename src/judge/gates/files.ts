import type { AgentSettings } from '../../spec/agent.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { Loop } from '../../spec/loop.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { toJson } from '../../sys/text/json.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import type { CleanCheckout } from '../../workspace/clean-checkout.ts';
import type { NamedViolation } from '../guards/built-in.ts';
import { violationsOf } from '../guards/built-in.ts';
import { loadChangedFiles } from '../guards/changed-files.ts';
import type { Violation } from '../guards/guard.ts';
import { review } from '../guards/review.ts';
import { pathsOf } from '../guards/scope.ts';
import type { Layer, Part } from '../stack.ts';
import type { Gate, Objection, Refusal } from './gate.ts';
import { eachLayer, refusal } from './gate.ts';

const MAX_NAMED = 10;
const PROTECT = 'protect';

function protectViolations(paths: string[], loop: Loop): NamedViolation[] {
  // A check reads names one a line, so such a one would slip past it.
  const unlistable = paths
    .filter((path) => path.includes('\n'))
    .map((file) => ({ file, text: `has a line break in the name "${oneLine(file)}"` }));
  const touched = protectedAmong(paths, loop).map((file) => ({
    file,
    text: `changes ${file}, which must stay as it is`,
  }));
  return [...touched, ...unlistable].map((violation) => ({ ...violation, by: PROTECT }));
}

function refusalFor(violations: NamedViolation[]): Refusal {
  const [{ by, file }] = violations as [NamedViolation];
  const protectSymptom = file?.includes('\n') ? 'line break in a file name' : 'protected file changed';
  const reasons = violations.map(
    (each) => `it ${oneLine(each.text, 700)}${each.by === PROTECT ? '' : ` (${each.by})`}`,
  );
  const symptom = by === PROTECT ? protectSymptom : `guard "${by}" failed`;
  return {
    ...refusal(
      symptom,
      `${someOf(reasons, MAX_NAMED).join('; ')}.`,
      reasons.map((reason) => `[refused] ${reason}\n`).join(''),
    ),
    by,
  };
}

/** Blames the parts whose files are at fault. A fault of the whole, such as its size, is no one part's. */
function objectionFor(
  { parts }: Layer,
  violations: NamedViolation[],
  fromRoot: (path: string) => string,
): Objection | undefined {
  if (violations.length === 0) return undefined;
  if (parts.length === 1) return refusalFor(violations);
  const blamed = new Map<Part, Refusal>();
  for (const part of parts) {
    const own = violations.filter(({ file }) => part.files.some(({ path }) => fromRoot(path) === file));
    if (own.length > 0) blamed.set(part, refusalFor(own));
  }
  return blamed.size > 0 ? blamed : { ...refusalFor(violations), isShared: true };
}

/** `protect` and the guards. They all run, so that the next attempt learns of every failure at once. */
export function filesGate(clean: CleanCheckout): Gate {
  const { current, template, fromRoot } = clean.workspace;
  const reviews = new Map<string, Violation[]>();

  /** An agent costs money, so it is asked once about the same edits, whatever they are stacked on. */
  async function reviewOnce(settings: AgentSettings, layer: Layer): Promise<NamedViolation[]> {
    const key = toJson([settings, layer.submission.attempt.key, layer.parts.flatMap(({ files }) => files)]);
    if (!reviews.has(key)) reviews.set(key, await review(clean, settings, layer));
    return (reviews.get(key) ?? []).map((violation) => ({ ...violation, by: 'review' }));
  }

  return eachLayer(async (layer) => {
    const { loop } = current;
    const { attempt, alsoAllowed = [] } = layer.submission;
    const guards = (loop.spec.runtime.guards ?? []).filter(({ name }) => !attempt.waived.includes(name));
    const files =
      guards.length > 0
        ? await loadChangedFiles(template.git.with({ signal: attempt.signal }), layer.files, fromRoot)
        : [];
    const ownFiles = [...targetsOf(attempt).flatMap((target) => pathsOf(target, loop.root)), ...alsoAllowed];
    const violations = [
      ...protectViolations(
        layer.files.map(({ path }) => fromRoot(path)),
        loop,
      ),
      ...violationsOf(guards, files, ownFiles),
    ];
    for (const guard of guards)
      if (guard.name === 'review') violations.push(...(await reviewOnce(guard.review, layer)));
    return objectionFor(layer, violations, fromRoot);
  });
}
