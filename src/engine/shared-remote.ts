import { findUpstream } from '../deliver/pull-requests/upstream.ts';
import { UsageError } from '../sys/errors.ts';
import type { SharedRemote } from '../work/temporal/bases.ts';
import type { OpenProject } from '../workspace/workspace.ts';

/** Where a run leaves the bases for its Temporal workers. A repository with no remote serves as that itself, for its clones. */
export async function sharedRemote({ git: inRoot, repository }: OpenProject, queue: string): Promise<SharedRemote> {
  // Last among the helpers, gh serves where the only credential is a token in the environment.
  const git = inRoot.with({ cwd: repository.top, settings: ['credential.helper=!gh auth git-credential'] });
  const upstream = await findUpstream(git, repository).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
  });
  return { git, name: upstream?.remote ?? repository.top, queue };
}
