import { loggedIn } from '../deliver/forges/git-login.ts';
import { findUpstream } from '../deliver/pull-requests/upstream.ts';
import { landOf } from '../spec/land.ts';
import type { Loop } from '../spec/loop.ts';
import { UsageError } from '../sys/errors.ts';
import type { SharedRemote } from '../work/temporal/bases.ts';
import type { OpenProject } from '../workspace/workspace.ts';

/** Where a run leaves the bases for its Temporal workers. A repository with no remote serves as that itself, for its clones. */
export async function sharedRemote(
  { git: inRoot, repository, runner }: OpenProject,
  { spec }: Loop,
  queue: string,
): Promise<SharedRemote> {
  const git = inRoot.with({ cwd: repository.top });
  const upstream = await findUpstream(git, repository).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
  });
  return {
    git: await loggedIn(git, runner, upstream?.url ?? '', landOf(spec)),
    name: upstream?.remote ?? repository.top,
    queue,
  };
}
