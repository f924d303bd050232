import { EXIT } from '../errors.ts';
import { resetTargets } from '../run/overrides.ts';
import { loadLoop } from '../spec/loop.ts';
import { oneLine } from '../text/phrases.ts';
import { textPrinter } from './output.ts';

export default function reset(name: string, ids: string[], flags: { stateFile?: string }): number {
  resetTargets(loadLoop(name), ids, flags);
  for (const id of new Set(ids)) textPrinter().line(`${oneLine(id)} has a new start.`);
  return EXIT.done;
}
