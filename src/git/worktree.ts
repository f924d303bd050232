import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { LoopError } from '../errors.ts';
import { namesIn } from '../files/read.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';

const namesFrom = (output: string): string[] => output.split('\0').filter(Boolean);

const PREFIX = 'create-loop-';
const HALF_DONE_OPERATIONS = ['rebase-merge', 'rebase-apply', 'sequencer', 'index.lock'];

// Git trips over a worktree that another git is still adding.
const oneAtATime = pLimit(1);
let made = 0;

/** A checkout of the repository, outside the project so that its linter and tests do not see it. */
export class Worktree {
  /** The loop's root, in this checkout. */
  readonly root: string;
  /** Set it to the signal of the attempt that uses the worktree. */
  signal?: AbortSignal;
  readonly #projectGit: Git;
  readonly #top: string;
  readonly #gitFolder: string;
  readonly #repository: Repository;
  /** What `setup` made that git does not ignore. It is neither cleaned away nor taken for the worker's change. */
  #setupOutputs: string[] = [];

  constructor(git: Git, repository: Repository, projectRoot: string) {
    const { folder, token } = git.runner.workspace;
    const name = `${PREFIX}${token}-${++made}`;
    this.#projectGit = git;
    this.#repository = repository;
    this.#top = join(folder, name);
    this.#gitFolder = join(repository.commonFolder, 'worktrees', name);
    this.root = join(this.#top, relative(repository.top, projectRoot));
  }

  get #git(): Git {
    return this.#projectGit.with({ cwd: this.#top, signal: this.signal });
  }

  async create(commit: string): Promise<void> {
    this.#git.runner.workspace.removeOnExit(this.#top, this.#gitFolder);
    await oneAtATime(() =>
      this.#git.with({ cwd: this.#repository.top }).run('worktree', 'add', '--quiet', '--detach', this.#top, commit),
    );
    if (!existsSync(this.root)) throw new LoopError("The loop's root is not in the last commit. Commit it first.");
  }

  async noteSetupOutputs(): Promise<void> {
    const untracked = await this.#git.run(
      'ls-files',
      '-z',
      '--others',
      '--exclude-standard',
      '--directory',
      '--no-empty-directory',
    );
    this.#setupOutputs = namesFrom(untracked).map((path) => path.replace(/\/$/, ''));
  }

  /** Leaves exactly `commit`, what git ignores, and what `setup` made. */
  async reset(commit: string): Promise<void> {
    await this.#git.run('checkout', '--quiet', '--force', '--detach', commit);
    const kept = this.#setupOutputs.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
    await this.#git.run('clean', '--quiet', '-ffd', ...kept);
  }

  exists(): boolean {
    return existsSync(join(this.#top, '.git'));
  }

  /** False once a worker has left it in a state that a reset would not undo. */
  isReusable(): boolean {
    return this.exists() && !HALF_DONE_OPERATIONS.some((name) => existsSync(join(this.#gitFolder, name)));
  }

  /** One commit of the files as they stand, whether the worker committed them or not. The worktree is not disturbed. */
  async snapshot(parent: string, message: string): Promise<string> {
    const index = join(this.#gitFolder, 'index-snapshot');
    cpSync(join(this.#gitFolder, 'index'), index, { preserveTimestamps: true });
    const setupOutputs = this.#setupOutputs.map((path) => `:(literal)${path}`);
    const stage = (...args: string[]): Promise<string> =>
      this.#git.with({ env: { GIT_INDEX_FILE: index } }).run(...args);
    await stage('add', '--all', '--', '.', ...setupOutputs.map((path) => path.replace('(', '(exclude,')));
    if (setupOutputs.length > 0)
      await stage('rm', '-rq', '--force', '--cached', '--ignore-unmatch', '--', ...setupOutputs);
    return this.#git.run(...this.#repository.commitTree, await stage('write-tree'), '-p', parent, '-m', message);
  }

  /** A snapshot that the worktree then holds. Undefined if nothing differs from `parent`. */
  async commit(parent: string, message: string): Promise<string | undefined> {
    const commit = await this.snapshot(parent, message);
    if ((await this.filesChangedBy(commit)).length === 0) return undefined;
    // The worker's whole process tree has ended, so a lock can only be one that a killed git left.
    rmSync(join(this.#gitFolder, 'index.lock'), { force: true });
    await this.reset(commit);
    return commit;
  }

  async unstage(): Promise<void> {
    await this.#git.run('reset', '--quiet');
  }

  /** Applies `commit`'s change on top of `tip`, uncommitted. Returns the files that conflict. */
  async replay(commit: string, tip: string): Promise<string[]> {
    await this.reset(tip);
    const { failure } = await this.#git.try('cherry-pick', '--no-commit', commit);
    const conflicts = failure ? namesFrom(await this.#git.run('diff', '-z', '--name-only', '--diff-filter=U')) : [];
    if (failure && conflicts.length === 0) throw new LoopError(failure);
    return conflicts;
  }

  /** What `commit` changes, relative to the loop's root. A rename counts as both of its names. */
  async filesChangedBy(commit: string): Promise<string[]> {
    const names = await this.#git.run('diff-tree', '-r', '-z', '--name-only', '--no-renames', `${commit}^`, commit);
    return namesFrom(names).map((name) => relative(this.root, join(this.#top, name)));
  }

  async savePatch(commit: string, path: string): Promise<void> {
    await this.#git.run('diff-tree', '-p', '--binary', `--output=${path}`, `${commit}^`, commit);
  }

  remove(): void {
    for (const path of [this.#gitFolder, this.#top]) rmSync(path, { recursive: true, force: true });
  }
}

/** Forgets create-loop's worktrees whose folders are gone, as after a reboot. `git worktree prune` would take the user's too. */
export function forgetLostWorktrees({ commonFolder }: Repository): void {
  const folder = join(commonFolder, 'worktrees');
  for (const name of namesIn(folder).filter((entry) => entry.startsWith(PREFIX))) {
    const pointer = join(folder, name, 'gitdir');
    const isBeingAdded = existsSync(join(folder, name, 'locked')) || !existsSync(pointer);
    if (isBeingAdded || existsSync(resolve(folder, name, readFileSync(pointer, 'utf8').trim()))) continue;
    rmSync(join(folder, name), { recursive: true, force: true });
  }
}
