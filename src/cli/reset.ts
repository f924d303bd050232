import { resetTargets } from '../engine/overrides.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { loadLoopBeforeIds } from './loop-before-id.ts';
import { inEachRepository, nameOfTarget } from './one-repository.ts';
import { textPrinter } from './output.ts';
import { idsOrAll } from './usage/helpers.ts';

export default function reset(
  first: string | undefined,
  rest: string[],
  flags: { stateFile?: string; all?: boolean; symptom?: string; why?: string; repo?: string },
): number {
  const { loop, ids } = loadLoopBeforeIds(first, rest);
  const { symptom } = flags;
  const chosen = symptom !== undefined && ids.length === 0 ? 'all' : idsOrAll(ids, flags);
  const loops = inEachRepository(loop, chosen, flags);
  const done = loops.flatMap((each) => {
    const reset = resetTargets(each, chosen, { ...flags, mayMatchNone: loops.length > 1 });
    return reset.map((id) => nameOfTarget(each, id));
  });
  for (const id of done) textPrinter().line(`${oneLine(id)} has a new start.`);
  if (done.length === 0)
    textPrinter().line(`No target is stuck or blocked${symptom && loops.length > 1 ? ' in that way' : ''}.`);
  return EXIT.done;
}
