import pLimit from 'p-limit';
import { type Assignment, relocate } from '../spec/commands/attempt-files.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import { inProject, type ProjectPlace } from '../spec/commands/place.ts';
import type { Role } from '../spec/commands/roles.ts';
import type { CommandOutput, CommandRunner } from '../spec/commands/runner.ts';
import type { CurrentLoop } from '../spec/loop.ts';
import { MAX_LOCAL_PARALLEL } from '../spec/runtime.ts';
import type { Listing } from './discover.ts';
import { discover } from './discover.ts';

/** Where the commands that give a verdict are run. */
export interface Measurer {
  /** Whether discovery runs in the user's own folder. */
  listsInProject?: boolean;
  list(context: CommandContext, signal: AbortSignal): Promise<Listing>;
  /** The list as it stood after the latest landing. */
  latest?(): Listing | undefined;
  verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput>;
  runTests(command: string, context: CommandContext, signal: AbortSignal): Promise<CommandOutput>;
}

/** The user's own folder, as it stands. `verify` and the tests run in `place`. */
export function projectMeasurer(
  current: CurrentLoop,
  runner: CommandRunner,
  place = async (): Promise<ProjectPlace> => inProject(current.loop.root),
): Measurer {
  const limit = pLimit(MAX_LOCAL_PARALLEL);
  const run = async (
    command: string,
    role: Role,
    context: CommandContext,
    signal: AbortSignal,
  ): Promise<CommandOutput> =>
    runner.capture(command, {
      role,
      context,
      signal,
      ...(await place()),
      timeoutMs: current.loop.spec.runtime.timeout,
    });
  return {
    listsInProject: true,
    list: (context, signal) => discover(runner, current.loop.spec, { root: current.loop.root, context, signal }),
    verify: (command, assignment, signal) =>
      limit(async () =>
        runner.attemptFolders.use(relocate(assignment, (await place()).move), ({ context }) =>
          run(command, 'verify', context, signal),
        ),
      ),
    runTests: (command, context, signal) => run(command, 'proxy', context, signal),
  };
}
