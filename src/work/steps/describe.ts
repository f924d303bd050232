import type { JsonObject } from '../../sys/text/json.ts';
import { listItem } from '../../sys/text/markdown.ts';
import { builtInKinds } from './kinds/built-in.ts';
import { ifGiven, shown } from './wording.ts';

function describeStep({ id, save, timeout, on_fail, on_ok, ...own }: JsonObject): string {
  // Making a doc runs no plugin's code, so a plugin's step is shown as it is written.
  const kind = builtInKinds.find(({ name }) => name in own);
  const [sentence, ...blocks] = kind?.describe(own, describeSteps) ?? [`Do the plugin's step ${shown(own)}.`];
  const sentences = [
    ifGiven(id, `${shown(id)}:`),
    sentence,
    ifGiven(save, `Save the result as ${shown(save)}.`),
    ifGiven(timeout, `Give up after ${timeout}.`),
    ifGiven(on_ok, `If it succeeds, go to ${on_ok === 'end' ? 'the end of this list' : shown(on_ok)}.`),
    ifGiven(on_fail, `If it fails, go to ${shown(on_fail)}.`),
  ];
  return [sentences.filter(Boolean).join(' '), ...blocks].filter(Boolean).join('\n\n');
}

/** Valid steps, as they are written, in a numbered Markdown list. */
export function describeSteps(steps: unknown[]): string {
  return steps.map((step, index) => listItem(`${index + 1}.`, describeStep(step as JsonObject))).join('\n');
}
