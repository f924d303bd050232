import { replanLoop } from '../engine/replan/replan.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { textPrinter } from './output.ts';

export default async function replan(
  name: string | undefined,
  flags: { dryRun?: boolean; repo?: string },
): Promise<number> {
  textPrinter().line(await replanLoop(loadLoop(name, flags), flags));
  return EXIT.done;
}
