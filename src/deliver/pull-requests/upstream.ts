import { UsageError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import { branchName } from '../../sys/git/refs.ts';
import type { Repository } from '../../sys/git/repository.ts';

/** Where the base branch is. */
export interface Upstream {
  remote: string;
  url: string;
  /** Undefined for the remote's default branch. */
  base?: string;
}

/** The branch that the user's own follows, or else the default branch of `origin`. */
export async function findUpstream(git: Git, { branch }: Repository): Promise<Upstream> {
  const format = '--format=%(upstream:remotename) %(upstream:remoteref)';
  const [followed = '', ref = ''] = (branch && (await git.run('for-each-ref', format, branch))).split(' ');
  const isFollowing = followed !== '' && followed !== '.';
  const remote = isFollowing ? followed : 'origin';
  const { stdout: url, failure } = await git.try('config', `remote.${remote}.url`);
  if (failure)
    throw new UsageError(
      'land.to is pull_requests, and the repository has no remote.\n  Add one with "git remote add origin URL", or use to: branch.',
    );
  return { remote, url, base: isFollowing ? branchName(ref) : undefined };
}
