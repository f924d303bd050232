import pLimit from 'p-limit';
import { type Assignment, relocate } from '../spec/commands/attempt-files.ts';
import type { CommandContext } from '../spec/commands/context.ts';
import { inProject, type ProjectPlace } from '../spec/commands/place.ts';
import type { CommandOutput, CommandRunner } from '../spec/commands/runner.ts';
import type { CurrentLoop } from '../spec/loop.ts';
import { MAX_LOCAL_PARALLEL } from '../spec/runtime.ts';
import type { Listing } from './discover.ts';
import { discover } from './discover.ts';
import { runSuite, type SuiteRun } from './tests/suite.ts';

/** How the tests stand. `excused` names those that fail with no change too, and so do not count. */
export type TestVerdict = SuiteRun & { excused?: string };

/** Where the commands that give a verdict are run. */
export interface Measurer {
  /** Whether discovery runs in the user's own folder. */
  listsInProject?: boolean;
  list(context: CommandContext, signal: AbortSignal): Promise<Listing>;
  /** The list as it stood after the latest landing. */
  latest?(): Listing | undefined;
  verify(command: string, assignment: Assignment, signal: AbortSignal): Promise<CommandOutput>;
  runTests(context: CommandContext, signal: AbortSignal): Promise<TestVerdict>;
}

/** The user's own folder, as it stands. `verify` and the tests run in `place`. */
export function projectMeasurer(
  current: CurrentLoop,
  runner: CommandRunner,
  place = async (): Promise<ProjectPlace> => inProject(current.loop.root),
): Measurer {
  const limit = pLimit(MAX_LOCAL_PARALLEL);
  return {
    listsInProject: true,
    list: (context, signal) => discover(runner, current.loop.spec, { root: current.loop.root, context, signal }),
    verify: (command, assignment, signal) =>
      limit(async () =>
        runner.attemptFolders.use(relocate(assignment, (await place()).move), async ({ context }) =>
          runner.capture(command, {
            role: 'verify',
            context,
            signal,
            ...(await place()),
            timeoutMs: current.loop.spec.runtime.timeout,
          }),
        ),
      ),
    async runTests(context, signal) {
      const { tests, runtime } = current.loop.spec;
      const { cwd, confinement } = await place();
      const options = { cwd, confinement, context, signal, timeoutMs: runtime.test_timeout ?? runtime.timeout };
      return runSuite(runner, tests, options, 'any');
    },
  };
}
