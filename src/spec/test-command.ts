import * as z from 'zod';
import { shellQuote } from '../sys/text/phrases.ts';
import { TEST_FORMAT_NAMES, type TestFormatName } from './formats.ts';
import { choice, decidingCommand, oneOrMany, strictObject } from './primitives.ts';
import { pathUnderRoot } from './runtime.ts';

/** One command of `local_proxy_command`. With a format, it names its tests. */
export interface TestCommand {
  run: string;
  format?: TestFormatName;
  /** The file that it writes its report to, relative to the root. Without it, its output is read. */
  report?: string;
}

export const testCommandsSchema = oneOrMany(
  z.union([
    decidingCommand.transform((run): TestCommand => ({ run })),
    strictObject({
      run: decidingCommand,
      format: choice(TEST_FORMAT_NAMES).optional(),
      report: pathUnderRoot.optional(),
    }).refine(({ format, report }) => format || !report, {
      path: ['report'],
      message: `needs a format to read it with: one of ${TEST_FORMAT_NAMES.join(', ')}.`,
    }),
  ]),
);

/** One script that passes if all the commands do. */
export function scriptOf(commands: TestCommand[]): string | undefined {
  if (commands.length < 2) return commands[0]?.run;
  return commands.map(({ run }) => `bash -eo pipefail -c ${shellQuote(run)}`).join(' &&\n');
}
