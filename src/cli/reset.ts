import { resetTargets } from '../engine/overrides.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { textPrinter } from './output.ts';
import { idsOrAll } from './usage/helpers.ts';

export default function reset(
  name: string,
  ids: string[],
  flags: { stateFile?: string; all?: boolean; why?: string },
): number {
  const done = resetTargets(loadLoop(name), idsOrAll(ids, flags), flags);
  for (const id of done) textPrinter().line(`${oneLine(id)} has a new start.`);
  if (done.length === 0) textPrinter().line('No target is stuck or blocked.');
  return EXIT.done;
}
