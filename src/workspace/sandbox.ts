import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Runtime } from '../spec/runtime.ts';
import { UsageError } from '../sys/errors.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { tryMounts } from './sandbox/bubblewrap.ts';

/** Whether commands are to be sandboxed. */
export async function useSandbox(
  setting: Runtime['sandbox'],
  runner: CommandRunner,
  warn: (message: string) => void,
): Promise<boolean> {
  if (setting === 'none') return false;
  const failure = await tryMounts(runner, []);
  if (!failure) return true;

  const cause = `bubblewrap cannot be used: ${oneLine(failure, 300)}`;
  const fix = 'It needs Linux, the package bubblewrap, and permission to create user namespaces.';
  if (setting === 'required')
    throw new UsageError(`runtime.sandbox is required, and ${cause}\n  ${fix} To go on without it, set sandbox: auto.`);
  warn(`There is no sandbox, because ${cause}\n  ${fix} To do without, set sandbox: none.`);
  return false;
}
