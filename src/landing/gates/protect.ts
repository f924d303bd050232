import type { Loop } from '../../spec/loop.ts';
import { protectedAmong } from '../../spec/own-files.ts';
import { oneLine } from '../../text/phrases.ts';
import type { CheckoutSite } from '../checkout/site.ts';
import type { Part } from '../queue/stack.ts';
import type { Gate, Refusal } from './gate.ts';
import { eachLayer, refusal } from './gate.ts';

function objectionTo(files: string[], loop: Loop): Refusal | undefined {
  // A check reads names one a line, so this one would slip past it.
  const unlistable = files.find((file) => file.includes('\n'));
  if (unlistable) return refusal('line break in a file name', `"${oneLine(unlistable)}" has a line break in its name.`);

  const touched = protectedAmong(files, loop);
  if (touched.length === 0) return undefined;
  return refusal('protected file changed', `it changes ${oneLine(touched.join(', '), 500)}, which must stay as it is.`);
}

/** Refuses a change for the files that it touches. */
export function protectGate({ current, fromRoot }: CheckoutSite): Gate {
  return eachLayer(async ({ parts }) => {
    const filesOf = ({ files }: Part): string[] => files.map(({ path }) => fromRoot(path));
    if (!objectionTo(parts.flatMap(filesOf), current.loop)) return undefined;
    return new Map(
      parts.flatMap((part) => {
        const why = objectionTo(filesOf(part), current.loop);
        return why ? [[part, why] as const] : [];
      }),
    );
  });
}
