// A discovery must only read. The user may save a file while it runs, so only a change that it repeats in a copy is its own.
import { cpSync, existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type DiscoveryOptions, discover, type Listing } from '../measure/discover.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Spec } from '../spec/schema.ts';
import { expectedError, LoopError } from '../sys/errors.ts';
import { publish } from '../sys/files/publish.ts';
import { Git } from '../sys/git/git.ts';
import { count, oneLine, someOf } from '../sys/text/phrases.ts';
import { MIN_COPY_MS } from './copy.ts';
import { copyProject, locateProject, type Project } from './project-copy.ts';

const SHOWN_FILES = 5;
const LIST_MODIFIED = ['ls-files', '-z', '--modified'];

/** Git, with an index and objects of its own that hold the tracked files as they stand now. Undefined if none is tracked. */
async function recordFiles(runner: CommandRunner, { top, gitFolder, commonFolder }: Project): Promise<Git | undefined> {
  if (!gitFolder || !existsSync(join(gitFolder, 'index'))) return undefined;
  const folder = runner.temp.newFolder('tracked-');
  const env = { GIT_INDEX_FILE: join(folder, 'index'), GIT_OBJECT_DIRECTORY: folder };
  // Git goes by the index's own time to tell which entries it can trust.
  cpSync(join(gitFolder, 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true });
  publish(join(folder, 'info/alternates'), `${commonFolder}/objects\n`);
  const git = new Git(runner, { cwd: top, env, settings: ['core.splitIndex=false'] });
  await git.try('add', '--update', '--ignore-errors');
  return git;
}

const putBack = (git: Git, files: string[]): Promise<void> => git.feed(files, 'checkout-index', '-f', '-z', '--stdin');

function describeWrites(files: string[]): string {
  const names = oneLine(someOf(files, SHOWN_FILES).join(', '));
  return `${count(files.length, 'tracked file')} changed while discovery ran: ${names}. A discovery must only read, so turn off its tool's fixing, as with ruff's --no-fix.`;
}

/** Runs a discovery in `root`. If it changes tracked files, even as it fails, they are put back and `warn` is told. */
export async function watchTrackedFiles<Result>(
  runner: CommandRunner,
  { root, signal = new AbortController().signal }: Pick<DiscoveryOptions, 'root' | 'signal'>,
  warn: (message: string) => void,
  discovery: (root: string) => Promise<Result>,
): Promise<Result> {
  const project = await locateProject(runner, root, signal);
  const git = await recordFiles(runner, project);
  if (!git) return discovery(root);
  const changedIn = async (place: Git): Promise<string[]> =>
    (await place.try(...LIST_MODIFIED)).stdout.split('\0').filter(Boolean);

  return discovery(root).finally(async () => {
    if ((await changedIn(git)).length === 0) return;
    const patch = join(project.gitFolder as string, 'create-loop-discovery.patch');
    await git.run('diff-files', '--binary', `--output=${patch}`);
    const { to } = await copyProject(runner, project, { signal, timeoutMs: MIN_COPY_MS });
    const inCopy = git.with({ cwd: to });
    await putBack(inCopy, await changedIn(inCopy));
    await discovery(join(to, relative(project.top, root))).catch(
      (error) => expectedError(error) ?? Promise.reject(error),
    );
    const own = await changedIn(inCopy);
    await putBack(git, own);
    if (own.length > 0)
      warn(`${describeWrites(own)}\n  They are put back, and the changes are in ${relative('.', patch)}.`);
  });
}

/** Runs a spec's discovery in the user's own folder. One that changes tracked files fails. */
export function discoverInProject(runner: CommandRunner, spec: Spec, options: DiscoveryOptions): Promise<Listing> {
  const fail = (message: string): never => {
    throw new LoopError(`Discovery failed: ${message}`);
  };
  return watchTrackedFiles(runner, options, fail, (root) => discover(runner, spec, { ...options, root }));
}

/** The same for a checkout, which nobody else edits and which is reset anyway. */
export async function refusingWrites(git: Git, discovery: () => Promise<Listing>): Promise<Listing> {
  const before = new Set(await git.names(...LIST_MODIFIED));
  const listing = await discovery();
  const changed = (await git.names(...LIST_MODIFIED)).filter((file) => !before.has(file));
  if (changed.length > 0) throw new LoopError(`Discovery failed: ${describeWrites(changed)}`);
  return listing;
}
