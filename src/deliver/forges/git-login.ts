import type { CommandRunner } from '../../spec/commands/runner.ts';
import { LoopError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import type { Chosen } from './access.ts';

/** A git with the user's token for a remote's forge. A remote that is on none, or does not say, is left to the user's own helpers. */
export async function loggedIn(
  git: Git,
  runner: CommandRunner,
  remoteUrl: string,
  chosen: Chosen,
  signal: AbortSignal = new AbortController().signal,
): Promise<Git> {
  if (!/^https?:/.test(remoteUrl)) return git;
  // The HTTP client is slow to load.
  const { findAccess, withToken } = await import('./access.ts');
  const access = await findAccess(git, runner, remoteUrl, chosen, signal).catch((error: unknown) => {
    if (!(error instanceof LoopError)) throw error;
  });
  return access ? withToken(git, access) : git;
}
