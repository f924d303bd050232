import pLimit from 'p-limit';
import { discover } from '../measure/discover.ts';
import type { Measurer } from '../measure/measurer.ts';
import { runSuite } from '../measure/tests/suite.ts';
import { relocate } from '../spec/commands/attempt-files.ts';
import { inProject, type ProjectPlace } from '../spec/commands/place.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { CurrentLoop } from '../spec/loop.ts';
import { MAX_LOCAL_PARALLEL } from '../spec/runtime.ts';
import { discoverInProject } from './tracked-files.ts';

/** The user's own folder, as it stands. `verify` and the tests run in `place`. */
export function projectMeasurer(
  current: CurrentLoop,
  runner: CommandRunner,
  place = async (): Promise<ProjectPlace> => inProject(current.loop.root),
): Measurer {
  const limit = pLimit(MAX_LOCAL_PARALLEL);
  let hasListed = false;
  return {
    async list(context, signal) {
      const { root, spec } = current.loop;
      // Only the first is watched for writes, since workers may be editing the project during a later one.
      const listing = await (hasListed ? discover : discoverInProject)(runner, spec, { root, context, signal });
      hasListed = true;
      return listing;
    },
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
