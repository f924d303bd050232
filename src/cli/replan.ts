import { EXIT } from '../errors.ts';
import { replanLoop } from '../run/replan/replan.ts';
import { loadLoop } from '../spec/loop.ts';
import { textPrinter } from './output.ts';

export default async function replan(name: string | undefined, flags: { dryRun?: boolean }): Promise<number> {
  textPrinter().line(await replanLoop(loadLoop(name), flags));
  return EXIT.done;
}
