import { resetTargets } from '../engine/overrides.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { textPrinter } from './output.ts';
import { idsOrAll } from './usage/helpers.ts';

export default function reset(
  name: string,
  ids: string[],
  flags: { stateFile?: string; all?: boolean; symptom?: string; why?: string },
): number {
  const { symptom } = flags;
  const chosen = symptom !== undefined && ids.length === 0 ? 'all' : idsOrAll(ids, flags);
  const done = resetTargets(loadLoop(name), chosen, flags);
  for (const id of done) textPrinter().line(`${oneLine(id)} has a new start.`);
  if (done.length === 0) textPrinter().line('No target is stuck or blocked.');
  return EXIT.done;
}
