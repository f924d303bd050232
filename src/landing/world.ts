import pLimit from 'p-limit';
import type { Assignment } from '../exec/attempt-files.ts';
import type { Role } from '../exec/roles.ts';
import type { CommandOutput, CommandRunner } from '../exec/runner.ts';
import type { CommandContext } from '../exec/variables.ts';
import { MAX_LOCAL_PARALLEL } from '../spec/runtime.ts';
import type { Listing } from '../targets/discover.ts';
import { discover } from '../targets/discover.ts';
import type { Delivery } from './destinations/delivery.ts';
import type { CurrentLoop } from './isolation.ts';

/** Where the commands that give a verdict are run. */
export interface World {
  /** Set if a change is proposed, and counts only once somebody has merged it. */
  delivery?: Delivery;
  list(context: CommandContext, signal: AbortSignal): Promise<Listing>;
  /** The list as it stood after the latest landing. */
  latest?(): Listing | undefined;
  verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput>;
  localProxy(command: string, context: CommandContext, signal: AbortSignal): Promise<CommandOutput>;
}

/** The user's own folder, as it stands. */
export function projectWorld(current: CurrentLoop, runner: CommandRunner): World {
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
    localProxy: (command, context, signal) => run(command, 'proxy', context, signal),
  };
}
