import { matching } from '../../sys/files/globs.ts';
import type { OutputHandlers } from '../../sys/processes/shell.ts';
import type { Check } from '../runtime.ts';
import type { CommandOptions, CommandResult, CommandRunner } from './runner.ts';

/** Linux allows 128 KiB in one variable. */
const MAX_LIST_BYTES = 100 * 1024;

/** The changed files that a check is for. With none, it is not applicable. */
export function filesFor({ paths }: Pick<Check, 'paths'>, changed: string[]): string[] {
  return paths ? matching(changed, paths) : changed;
}

function inBatches(files: string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const file of files) {
    const size = Buffer.byteLength(file) + 1;
    if (size > room) {
      batches.push([]);
      room = MAX_LIST_BYTES;
    }
    batches.at(-1)?.push(file);
    room -= size;
  }
  return batches;
}

/** Runs a check with `files` in LOOP_CHANGED_FILES: several times, like xargs, if they do not fit in one variable. */
export async function runOnFiles(
  runner: CommandRunner,
  command: string,
  files: string[],
  options: CommandOptions & OutputHandlers,
): Promise<CommandResult> {
  for (const batch of inBatches(files)) {
    const context = { ...options.context, changedFiles: batch.join('\n') };
    const result = await runner.run(command, { ...options, context });
    if (result.answer !== 'passed') return result;
  }
  return { exitCode: 0, timedOut: false, answer: 'passed' };
}
