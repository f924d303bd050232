import pLimit from 'p-limit';
import type { Assignment } from '../spec/commands/attempt-files.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import type { Role } from '../spec/commands/roles.ts';
import type { CommandOutput, CommandRunner } from '../spec/commands/runner.ts';
import type { CurrentLoop } from '../spec/loop.ts';
import { MAX_LOCAL_PARALLEL } from '../spec/runtime.ts';
import type { Listing } from './discover.ts';
import { discover } from './discover.ts';

/** Where the commands that give a verdict are run. */
export interface Measurer {
  list(context: CommandContext, signal: AbortSignal): Promise<Listing>;
  /** The list as it stood after the latest landing. */
  latest?(): Listing | undefined;
  verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput>;
  runTests(command: string, context: CommandContext, signal: AbortSignal): Promise<CommandOutput>;
}

/** The user's own folder, as it stands. */
export function projectMeasurer(current: CurrentLoop, runner: CommandRunner): Measurer {
  const limit = pLimit(MAX_LOCAL_PARALLEL);
  const run = (command: string, role: Role, context: CommandContext, signal: AbortSignal): Promise<CommandOutput> =>
    runner.capture(command, {
      role,
      context,
      signal,
      cwd: current.loop.root,
      timeoutMs: current.loop.spec.runtime.timeout,
    });
  return {
    list: (context, signal) => discover(runner, current.loop.spec, { root: current.loop.root, context, signal }),
    verify: (command, assignment, signal) =>
      limit(() => runner.attemptFolders.use(assignment, ({ context }) => run(command, 'verify', context, signal))),
    runTests: (command, context, signal) => run(command, 'proxy', context, signal),
  };
}
