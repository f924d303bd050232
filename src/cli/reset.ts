import { resetTargets } from '../engine/overrides.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { loadLoopBeforeIds } from './loop-before-id.ts';
import { textPrinter } from './output.ts';
import { idsOrAll } from './usage/helpers.ts';

export default function reset(
  first: string | undefined,
  rest: string[],
  flags: { stateFile?: string; all?: boolean; symptom?: string; why?: string },
): number {
  const { loop, ids } = loadLoopBeforeIds(first, rest);
  const { symptom } = flags;
  const chosen = symptom !== undefined && ids.length === 0 ? 'all' : idsOrAll(ids, flags);
  const done = resetTargets(loop, chosen, flags);
  for (const id of done) textPrinter().line(`${oneLine(id)} has a new start.`);
  if (done.length === 0) textPrinter().line('No target is stuck or blocked.');
  return EXIT.done;
}
