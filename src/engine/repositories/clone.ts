import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loggedIn } from '../../deliver/forges/git-login.ts';
import { describeExit } from '../../spec/commands/roles.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import { landOf } from '../../spec/land.ts';
import type { Loop } from '../../spec/loop.ts';
import type { LoopRepository } from '../../spec/repositories.ts';
import { liveRun } from '../../state/lock-file.ts';
import { Store } from '../../state/store.ts';
import { LoopError, UsageError } from '../../sys/errors.ts';
import { removeTree } from '../../sys/files/remove.ts';
import { Git } from '../../sys/git/git.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import { indent, lastLines } from '../../sys/text/phrases.ts';

interface Options {
  signal?: AbortSignal;
  login?: Variables;
  /** Discovery will then run in the clone itself, and not in a checkout, so it is the clone that needs `setup`. */
  isForLooking?: boolean;
}

/** Its HEAD is detached, so that pull requests go to whichever branch is the default at the time. */
async function updateClone(git: Git, { source, root }: LoopRepository): Promise<void> {
  const inClone = git.with({ cwd: root });
  if (existsSync(join(root, '.git'))) {
    await inClone.run('remote', 'set-url', 'origin', source);
    await inClone.run('fetch', '--quiet', '--no-tags', 'origin', 'HEAD');
    await inClone.run('checkout', '--quiet', '--force', '--detach', 'FETCH_HEAD');
  } else {
    // Only a complete clone gets the name.
    const partial = `${root}.${git.runner.temp.token}`;
    mkdirSync(dirname(root), { recursive: true });
    git.runner.temp.removeOnExit(partial);
    await git.run('clone', '--quiet', '--origin=origin', '--', source, partial);
    if (!(await git.with({ cwd: partial }).succeeds('checkout', '--quiet', '--detach')))
      throw new LoopError('It has no commit on its default branch.');
    removeTree(root);
    renameSync(partial, root);
  }
  if (existsSync(join(root, '.gitmodules')))
    await inClone.run('submodule', 'update', '--quiet', '--init', '--recursive');
}

/** Makes a loop's repository ready to be worked in: a URL is cloned or fetched, and a path is left as it is. */
export async function prepareRepository(
  { spec, repository }: Loop,
  runner: CommandRunner,
  { signal, login, isForLooking }: Options,
): Promise<void> {
  if (!repository) return;
  const { source, root, home, isClone } = repository;
  if (!isClone) {
    // Git would otherwise take a plain folder for the repository that it lies in.
    if (existsSync(join(root, '.git'))) return;
    const problem = existsSync(root) ? 'is not the top of a git working tree' : 'does not exist';
    throw new UsageError(
      `${root} ${problem}.\n  Have runtime.repositories print a clone URL or a path, and nothing else.`,
    );
  }
  if (!isForLooking && landOf(spec).to !== 'pull_requests')
    throw new UsageError(
      `${source} is a URL, and a branch in a private clone of it would reach nobody.\n  Set runtime.land.to to pull_requests, or clone it and list its path.`,
    );
  if (liveRun(new Store(root, spec.loop_slug))) return;

  const git = await loggedIn(new Git(runner, { cwd: home, env: login, signal }), runner, source, landOf(spec), signal);
  await updateClone(git, repository).catch((error) => {
    throw error instanceof LoopError && !signal?.aborted
      ? new LoopError(`Cannot fetch ${source}:\n${indent(lastLines(runner.secrets.mask(error.message), 10))}`)
      : error;
  });
  const { setup, timeout: timeoutMs } = spec.runtime;
  if (!isForLooking || !setup) return;
  const run = await runner.capture(setup, {
    role: 'setup',
    cwd: root,
    context: { projectRoot: root },
    timeoutMs,
    signal,
  });
  if (run.answer !== 'passed')
    throw new LoopError(`runtime.setup ${describeExit(run)} in ${root}:\n${indent(lastLines(run.output, 20))}`);
}
