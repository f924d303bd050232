import type { CommandRunner } from '../../spec/commands/runner.ts';
import { landOf } from '../../spec/land.ts';
import type { Spec } from '../../spec/schema.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import type { Revision } from '../../sys/git/repository.ts';
import { findAccess, openForge, withToken } from '../forges/access.ts';
import type { Forge } from '../forges/forge.ts';
import { OwnPulls } from './pulls.ts';
import { Remote } from './remote.ts';
import type { Upstream } from './upstream.ts';

/** A loop's way to its pull requests, and to their branches. */
export interface Connection {
  forge: Forge;
  remote: Remote;
  pulls: OwnPulls;
  /** The name of the branch that they are for. */
  base: string;
}

interface Connecting {
  git: Git;
  runner: CommandRunner;
  spec: Spec;
  upstream: Upstream;
  lfsStorage?: string;
  onWait(text: string): void;
}

/** Also makes sure that a pull request could be opened, before a worker is paid. */
export async function connect(
  { git, runner, spec, upstream, lfsStorage, onWait }: Connecting,
  signal: AbortSignal,
): Promise<Connection> {
  const land = landOf(spec);
  const access = await findAccess(git, runner, upstream.url, land, signal);
  if (!access)
    throw new UsageError(
      `land.to is pull_requests, and the remote ${upstream.remote} is not a repository on GitHub or Gitea.\n  Give it the URL of one, or use to: branch.`,
    );
  const forge = openForge(access, onWait);
  const { defaultBranch, obstacle } = await forge.repository(signal);
  if (obstacle) throw new UsageError(`${obstacle}\n  Have that changed, or set runtime.land.to to branch.`);
  const remote = new Remote(withToken(git, access), upstream, {
    slug: spec.loop_slug,
    prefix: land.branch,
    lfsStorage,
  });
  await remote.requireFreePrefix(signal);
  return {
    forge,
    remote,
    pulls: new OwnPulls(forge, land.branch, spec.loop_slug),
    base: upstream.base ?? defaultBranch,
  };
}

/** Reads the pull requests, and then fetches, so that one which is seen as merged is in the base. `told` are thought to be open. */
export async function catchUp(
  { pulls, remote, base: name }: Connection,
  told: number[],
  signal: AbortSignal,
): Promise<{ base: Revision & { name: string }; pushed: Map<string, Revision> }> {
  await pulls.refresh(told, signal);
  let base = await remote.fetch(name, signal);
  const listed = new Set(pulls.all().map((pull) => pull.name));
  for (const branch of (await remote.heads('pushed', signal)).keys())
    if (!listed.has(branch) && (await pulls.lookUp(branch, name, signal))) base = await remote.fetch(name, signal);
  return { base: { ...base, name }, pushed: await remote.heads('pushed', signal) };
}
