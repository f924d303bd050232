import { buildReport } from '../report/model/build.ts';
import { type Block, outlineOf } from '../report/views/outline.ts';
import { printTerminal } from '../report/views/terminal.ts';
import type { Store } from '../state/store.ts';
import { columnsOf, type Printer } from './output.ts';

/** The headline of a loop's report, and its sections that have one of these `kinds` of block. */
export async function startOfReport(
  store: Store,
  printer: Printer,
  kinds: Block['kind'][],
  loopArgument?: string,
): Promise<string> {
  const { sections, ...head } = outlineOf(await buildReport(store, { loopArgument }));
  const chosen = sections.filter(({ blocks }) => blocks.some(({ kind }) => kinds.includes(kind)));
  return printTerminal({ ...head, sections: chosen }, printer.paint, columnsOf(printer));
}
