import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { EXIT, LoopError, OutageError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { hash } from '../steps/fingerprint.ts';

// How the commit that an attempt starts from gets to its worker: through a ref on the git remote that both can reach.

export const NOT_FETCHED = 'The worker cannot fetch its base';

const CLEAN_UP_MS = 30_000;
const PUSH = ['push', '--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-prune', '--no-write-fetch-head', '--no-recurse-submodules'];
const REFUSED = /remote rejected|denied|\b40[13]\b|authentication|could not read Username/i;

/** A git remote, and the task queue whose bases it holds. */
export interface SharedRemote {
  /** Runs in the project, with its login. */
  git: Git;
  name: string;
  queue: string;
}

/** It is the same for each run on a queue, so the next run also removes what a killed one left. */
const prefixOf = ({ current }: Workspace, { queue }: SharedRemote): string =>
  `refs/create-loop/${current.loop.spec.loop_slug}/${hash(queue)}/`;

/** The run's side. Each push takes all that is wanted by then, and removes the refs that no attempt needs any more. */
export class PushedBases {
  readonly #workspace: Workspace;
  readonly #git: Git;
  readonly #remote: string;
  readonly #prefix: string;
  readonly #oneAtATime = pLimit(1);
  /** The commits of each attempt under way. */
  readonly #needs = new Set<string[]>();
  #pushed = new Set<string>();

  constructor(workspace: Workspace, remote: SharedRemote) {
    const objects = JSON.stringify(join(workspace.store.folder, 'objects'));
    this.#workspace = workspace;
    this.#git = remote.git.with({ env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: objects, LC_ALL: 'C' } });
    this.#remote = remote.name;
    this.#prefix = prefixOf(workspace, remote);
  }

  /** Has `commits` on the remote while `use` runs. */
  async with<Result>(commits: string[], signal: AbortSignal, use: () => Promise<Result>): Promise<Result> {
    this.#needs.add(commits);
    try {
      await this.#oneAtATime(async () => {
        if (commits.some((commit) => !this.#pushed.has(commit))) await this.#push(signal);
      });
      return await use();
    } finally {
      this.#needs.delete(commits);
    }
  }

  /** For a commit whose ref may have been deleted by someone else. */
  forget(commit: string): void {
    this.#pushed.delete(commit);
  }

  /** Returns a warning if refs may be left. */
  async removeAll(): Promise<string | undefined> {
    const git = this.#git.with({ timeoutMs: CLEAN_UP_MS });
    const listed = await git.try('ls-remote', this.#remote, `${this.#prefix}*`);
    const refs = listed.stdout.split(/\s/).filter((word) => word.startsWith(this.#prefix));
    if (refs.length + this.#pushed.size === 0) return undefined;
    const { failure } = refs.length > 0 ? await git.try(...PUSH, '--delete', this.#remote, ...refs) : listed;
    return (
      failure &&
      `Refs may be left under ${this.#prefix} on ${this.#remote}, for the next run to remove:\n${indent(this.#shown(failure))}`
    );
  }

  async #push(signal: AbortSignal): Promise<void> {
    const git = this.#git.with({ signal });
    const needed = new Set([...this.#needs].flat());
    const added = [...needed].filter((commit) => !this.#pushed.has(commit));
    const unused = [...this.#pushed].filter((commit) => !needed.has(commit));
    for (const commit of unused) this.#pushed.delete(commit);
    // No hook runs, and it is a hook that uploads large files.
    if (existsSync(join(this.#workspace.template.lfsStorage, 'objects')))
      this.#require(await git.try('lfs', 'push', this.#remote, ...added));
    const refspecs = [
      ...added.map((commit) => `${commit}:${this.#prefix}${commit}`),
      ...unused.map((commit) => `:${this.#prefix}${commit}`),
    ];
    this.#require(await git.try(...PUSH, this.#remote, ...refspecs));
    this.#pushed = needed;
  }

  #require({ failure }: { failure?: string }): void {
    if (!failure) return;
    const message = `Git cannot push the workers' base to ${this.#remote}\n${indent(this.#shown(failure))}`;
    if (!REFUSED.test(failure)) throw new OutageError(message);
    throw new LoopError(
      `${message}\nWith --temporal, the run must be able to push to refs/create-loop/.`,
      EXIT.needsPerson,
    );
  }

  #shown(failure: string): string {
    return printable(this.#workspace.runner.secrets.mask(failure));
  }
}

/** The worker's side. It fetches only from its own remote, and into its own store, so its checkout stays as it is. */
export function baseFetcher(
  workspace: Workspace,
  remote: SharedRemote,
): (commits: string[], signal: AbortSignal) => Promise<void> {
  const { store, template } = workspace;
  const git = remote.git.with({ env: { GIT_OBJECT_DIRECTORY: join(store.folder, 'objects') } });
  const oneAtATime = pLimit(1);
  let latest = { commits: [] as string[], remakes: template.remakes };

  async function fetch(commits: string[], signal: AbortSignal): Promise<void> {
    // The store is in the temporary folder, which something may have emptied.
    const known = template.exists() && template.remakes === latest.remakes ? latest.commits : [];
    if (commits.every((commit) => known.includes(commit))) return;
    store.restore();
    // No ref names what it has fetched before, so git has to be told.
    const tips = ['HEAD', ...known].map((tip) => `--negotiation-tip=${tip}`);
    const refs = commits.map((commit) => prefixOf(workspace, remote) + commit);
    const { failure } = await git.with({ signal }).try(...FETCH, '--refmap=', ...tips, remote.name, ...refs);
    if (failure) {
      const advice = 'Its checkout must be a clone of the remote that the run pushes to.';
      throw new OutageError(`${NOT_FETCHED}\n${indent(printable(failure))}\n${advice}`);
    }
    latest = { commits, remakes: template.remakes };
  }
  return (commits, signal) => oneAtATime(fetch, commits, signal);
}

/** The commits that a worker needs for an attempt. */
export const commitsFor = ({ base, startFrom }: { base?: string; startFrom?: string }): string[] =>
  [base, startFrom].filter((commit) => commit !== undefined);
