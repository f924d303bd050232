import { replanLoop } from '../engine/replan/replan.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { textPrinter } from './output.ts';

export default async function replan(name: string | undefined, flags: { dryRun?: boolean }): Promise<number> {
  textPrinter().line(await replanLoop(loadLoop(name), flags));
  return EXIT.done;
}
