import { findUpstream } from '../../deliver/pull-requests/upstream.ts';
import { withRunner } from '../../spec/commands/runner.ts';
import type { ValidFields } from '../../spec/cross-field.ts';
import { callsGh, type LandSettings } from '../../spec/land.ts';
import { UsageError } from '../../sys/errors.ts';
import { Git } from '../../sys/git/git.ts';
import { openRepository, operationUnderWay, uncommittedFiles } from '../../sys/git/repository.ts';

/** What the proposal of `land.to` goes by. */
export interface CheckoutState {
  isDirty: boolean;
  remoteUrl?: string;
}

function isOnGitHub(url: string, enterpriseHost = process.env.GH_HOST): boolean {
  const host = /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)[:/]/.exec(url)?.[1]?.toLowerCase();
  return host !== undefined && ['github.com', 'ssh.github.com', enterpriseHost].includes(host);
}

/** Pull requests need commands that can do without a GitHub login. */
export function proposeDestination(
  { isDirty, remoteUrl = '' }: CheckoutState,
  fields: ValidFields,
): LandSettings['to'] {
  if (isOnGitHub(remoteUrl) && !callsGh(fields)) return 'pull_requests';
  return isDirty ? 'branch' : 'current';
}

const unlessRefused = <Result>(question: Promise<Result>): Promise<Result | undefined> =>
  question.catch((error: unknown) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });

export function checkoutStateOf(root: string): Promise<CheckoutState> {
  return withRunner(async (runner) => {
    const git = new Git(runner, { cwd: root });
    const repository = await unlessRefused(openRepository(git, 'landing'));
    if (!repository) return { isDirty: false };
    return {
      isDirty: Boolean(operationUnderWay(repository)) || (await uncommittedFiles(git, repository)).length > 0,
      remoteUrl: (await unlessRefused(findUpstream(git, repository)))?.url,
    };
  });
}
