import type { Gain } from '../../measure/ratchet.ts';
import { listGains, type Ratchet } from '../../measure/ratchet.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import { RATCHET } from '../../spec/runtime.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Layer, Part, Stack } from '../stack.ts';
import type { Objection, Refusal } from './gate.ts';
import { blame, refusal } from './gate.ts';

/** Blames the parts that change a file in which something was gained. With none, the stack must be split to find out. */
function blameByFile(
  parts: Part[],
  gains: Gain[],
  fromRoot: (path: string) => string,
  refuse: (gains: Gain[]) => Refusal,
): Objection {
  const blamed = new Map<Part, Refusal>();
  for (const part of parts) {
    const files = new Set(part.files.map(({ path }) => fromRoot(path)));
    const own = gains.filter(({ file }) => file !== undefined && files.has(file));
    if (own.length > 0) blamed.set(part, refuse(own));
  }
  return blamed.size > 0 ? blamed : refuse(gains);
}

/** Rule 1: at least one of a change's own targets has fewer findings, and none has more. */
function withoutProgress(
  { submission, parts }: Layer,
  ratchet: Ratchet,
  fromRoot: (path: string) => string,
): Objection | undefined {
  const ids = targetsOf(submission.attempt).map(({ id }) => id);
  const gains = ids.filter((id) => ratchet.change(id) > 0).flatMap((id) => ratchet.gainsOf(id));
  if (gains.length > 0)
    return blameByFile(parts, gains, fromRoot, (own) =>
      refusal('more findings', `it adds findings to its own target: ${listGains(own)}.`),
    );
  if (parts.some(({ targets }) => targets.some(({ id }) => ratchet.change(id) < 0))) return undefined;
  return blame(parts, refusal('still present', 'its target has no fewer findings with it.'));
}

/** The ratchet's objection to a stack, if it has one. */
export function objectionOfRatchet(
  { layers, parts }: Stack,
  ratchet: Ratchet,
  fromRoot: (path: string) => string,
): Objection | undefined {
  const fatal = ratchet.newFatal();
  if (fatal.length > 0)
    return blameByFile(parts, fatal, fromRoot, (own) =>
      refusal('adds a fatal finding', `it adds a fatal finding: ${listGains(own)}.`),
    );
  const hidden = [...ratchet.newlySilenced(), ...ratchet.droppedTests()];
  if (hidden.length > 0)
    return blameByFile(parts, hidden, fromRoot, (own) =>
      refusal('hides a finding', `it hides what it should fix: ${listGains(own)}.`),
    );

  for (const layer of layers) {
    const objection = withoutProgress(layer, ratchet, fromRoot);
    if (objection) return objection;
  }

  const attempts = layers.map(({ submission }) => submission.attempt);
  if (attempts.every(({ waived }) => waived.includes(RATCHET))) return undefined;
  const gains = ratchet.gainsElsewhere(new Set(attempts.flatMap(targetsOf).map(({ id }) => id)));
  if (gains.length === 0) return undefined;
  const files = [...new Set(gains.flatMap(({ file }) => file ?? []))];
  const why = `Your change is already made in this folder. It was refused only because other targets gain findings: ${listGains(gains)}. Keep it, and mend those too. You may also edit ${oneLine(someOf(files, 20).join(', ')) || 'the files that they are in'}.`;
  return {
    ...refusal('adds findings elsewhere', `it adds findings elsewhere: ${listGains(gains)}.`),
    retry: { why, keepsChange: true, files },
  };
}
