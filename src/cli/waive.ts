import { waiveCheck } from '../engine/overrides.ts';
import { commandLine } from '../report/command-line.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { textPrinter } from './output.ts';

export default function waive(
  name: string,
  id: string,
  check: string,
  flags: { why: string; stateFile?: string },
): number {
  const status = waiveCheck(loadLoop(name), id, check, flags);
  const out = textPrinter();
  out.line(
    `"${oneLine(check)}" is waived for ${oneLine(id)} until it is resolved or reset. The ledger has the reason.`,
  );
  if (status !== 'open')
    out.line(
      `It is still ${status}. To have it tried, run this and then waive it again: ${commandLine('reset', [name, id])}`,
    );
  return EXIT.done;
}
