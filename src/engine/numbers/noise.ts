import type { Measurement } from '../../measure/compare.ts';
import { noiseOf } from '../../measure/numbers/numbers.ts';
import { valueFor } from '../../spec/improve.ts';
import type { Runtime } from '../../spec/runtime.ts';
import { rungsOf } from '../../spec/runtime.ts';
import type { Journal } from '../../state/journal/writer.ts';
import { LoopError } from '../../sys/errors.ts';
import { indent } from '../../sys/text/phrases.ts';

/** Steps may hold an agent. */
function mayCostMoney(runtime: Runtime, flags: string[] = []): boolean {
  if (flags.includes('--agent') || flags.includes('--worker')) return flags.includes('--agent');
  return rungsOf(runtime).some(({ agent, steps }) => agent ?? steps);
}

/** Says how noisy each of `names` is. No agent is paid to look for a `min_gain` that the spec sets and the noise would hide. */
export function reportNoise(
  names: string[],
  { numbers, improve }: Measurement,
  runtime: Runtime,
  journal: Journal,
): void {
  if (!numbers || !improve) return;
  const isPaid = mayCostMoney(runtime, journal.state.opening?.flags);
  for (const name of names) {
    const { text, cure } = noiseOf({ numbers, improve }, name);
    if (!cure) journal.inform(text);
    else if (isPaid && valueFor(name, improve.min_gain)) throw new LoopError(`${text}\n${indent(cure)}`);
    else journal.caveat(`${text} ${cure}`);
  }
}
