import { waiveCheck } from '../engine/overrides.ts';
import { commandLine, withRepo } from '../report/command-line.ts';
import { EXIT } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { loadLoopBefore, TARGET_ID } from './loop-before-id.ts';
import { inKnownRepository } from './one-repository.ts';
import { textPrinter } from './output.ts';

export default function waive(
  first: string | undefined,
  second: string | undefined,
  third: string | undefined,
  flags: { why: string; stateFile?: string; repo?: string },
): number {
  const { loop, name, words } = loadLoopBefore([TARGET_ID, 'the name of the check'], first, second, third);
  const [id, check] = words;
  const status = waiveCheck(inKnownRepository(loop, flags), id, check, flags);
  const out = textPrinter();
  out.line(
    `"${oneLine(check)}" is waived for ${oneLine(id)} until it is resolved or reset. The ledger has the reason.`,
  );
  if (status !== 'open')
    out.line(
      `It is still ${status}. To have it tried, run this and then waive it again: ${withRepo(commandLine('reset', [name, id]), flags.repo)}`,
    );
  return EXIT.done;
}
