import { join, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { ownFiles } from '../../spec/own-files.ts';
import { isReadable, walk } from '../../sys/files/walk.ts';
import { Git } from '../../sys/git/git.ts';
import { findRepository, type Repository, tipOf, uncommittedFiles } from '../../sys/git/repository.ts';
import { count, oneLine } from '../../sys/text/phrases.ts';
import { Snapshot, statsOf } from '../../workspace/snapshot.ts';
import { isBookkeeping } from '../../workspace/uncommitted.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Isolation } from './isolation.ts';

/** Untracked files past this are data, not work. */
const MAX_UNTRACKED = { files: 10_000, bytes: 256 * 1024 * 1024 };

/** An ignored file or folder past this can be made again, as dependencies and build output can. */
const MAX_IGNORED = { entries: 200, bytes: 4 * 1024 * 1024, inAll: 1000 };

/** After a pause this long, a person may have edited more. */
const PAUSE_MS = 1000;
const SHARED_PAUSE_MS = 5000;

function stampOf(path: string): string | undefined {
  const stats = statsOf(path);
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

/** The files in an ignored or untracked `path`. None if it is large. */
function filesIfSmall(top: string, path: string): string[] {
  const files: string[] = [];
  let [entries, bytes] = [0, 0];
  const isSmall = (): boolean => entries <= MAX_IGNORED.entries && bytes <= MAX_IGNORED.bytes;
  walk(top, path, (each, stats) => {
    entries++;
    bytes += stats.size;
    if (!isSmall() || !isReadable(join(top, each)) || each.split('/').includes('.loop')) return false;
    if (stats.isFile()) files.push(each);
    return true;
  });
  return isSmall() ? files : [];
}

/** The small things that git ignores, such as a `.env`. Those nearest the top come first. */
async function ignoredFiles(git: Git, top: string): Promise<string[]> {
  const paths = await git.names('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
  const byDepth = paths
    .map((path) => path.replace(/\/$/, ''))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  const files = byDepth.slice(0, MAX_IGNORED.inAll).flatMap((path) => filesIfSmall(top, path));
  return [...new Set(files)].slice(0, MAX_IGNORED.inAll);
}

/** Keeps a person's uncommitted work from workers that can reach the project. */
export class UncommittedWork {
  readonly #loop: Loop;
  readonly #git: Git;
  readonly #warn: (message: string) => void;
  #repository?: Promise<Repository | undefined>;
  #snapshot?: Snapshot;
  #head = '';
  /** The tracked files with edits, by path, and how each stood when it was last seen to have them. */
  #edited = new Map<string, string | undefined>();
  #idleSince?: number;
  #updatedAt = 0;
  run = '';

  constructor(loop: Loop, runner: CommandRunner, warn: (message: string) => void) {
    this.#loop = loop;
    this.#git = new Git(runner, { cwd: loop.root, env: { GIT_OPTIONAL_LOCKS: '0' } });
    this.#warn = warn;
  }

  /** Call it when a worker is about to start and none is running. */
  async keep(run: string): Promise<void> {
    if (Date.now() - (this.#idleSince ?? 0) >= PAUSE_MS) await this.#update(run);
    this.#snapshot?.markIdle(false);
  }

  /** The same while others may be running, and the person may be editing. */
  async keepUp(run: string): Promise<void> {
    if (Date.now() - this.#updatedAt >= SHARED_PAUSE_MS) await this.#update(run, this.#updatedAt);
  }

  get folder(): string | undefined {
    return this.#snapshot?.folder;
  }

  /** Call it when the last worker has ended. */
  rest(): void {
    this.#idleSince = Date.now();
    this.#snapshot?.markIdle(true);
  }

  /** The tracked files, relative to the root, that had edits and are now gone or as they were committed. */
  async lost(): Promise<string[]> {
    const changed = [...this.#edited].flatMap(([path, stamp]) => (stampOf(path) === stamp ? [] : path));
    const repository = changed.length > 0 && (await this.#repository);
    if (!repository) return [];
    const { top } = repository;
    for (const path of changed) this.#edited.set(path, stampOf(path));
    // Against the commit of the time, since a worker that commits the edits has not lost them.
    const git = this.#git.with({ cwd: top });
    const differing = new Set(await git.names('diff', '-z', '--name-only', '--no-renames', this.#head, '--'));
    return changed
      .filter((path) => !statsOf(path) || !differing.has(relative(top, path)))
      .filter((path) => !this.#snapshot?.matches(relative(top, path)))
      .map((path) => relative(this.#loop.root, path));
  }

  /** With `laterThan`, a file that has changed since then gets a second copy. */
  async #update(run: string, laterThan = Number.POSITIVE_INFINITY): Promise<void> {
    this.#updatedAt = Date.now();
    this.#repository ??= findRepository(this.#git);
    const repository = await this.#repository;
    if (!repository) return;
    const { top } = repository;
    const { root, spec } = this.#loop;
    const git = this.#git.with({ cwd: top });
    const own = ownFiles(this.#loop).map((file) => join(root, file));
    const isWork = (path: string): boolean => !own.includes(path) && !isBookkeeping(this.#loop, path);
    const workAmong = (files: string[]): string[] => files.map((file) => resolve(top, file)).filter(isWork);
    const edited = workAmong(await uncommittedFiles(git, repository));
    const untracked = this.#withinLimit(workAmong(await git.names('ls-files', '-z', '--others', '--exclude-standard')));
    const ignored = workAmong(await ignoredFiles(git, top));

    this.run ||= run;
    const snapshot = this.#snapshot ?? new Snapshot(repository, spec.loop_slug, run);
    const since = snapshot.idleSince ?? this.#idleSince;
    for (const path of [...edited, ...untracked, ...ignored]) {
      const [file, stats] = [relative(top, path), statsOf(path)];
      // What changed while workers ran is theirs, and must not replace the person's version.
      const isPersons = since === undefined ? !snapshot.has(file) : (stats?.ctimeMs ?? 0) > since;
      if (stats?.isDirectory()) continue;
      if (isPersons) snapshot.add(file);
      else if ((stats?.ctimeMs ?? 0) > laterThan) snapshot.add(file, 'later');
    }
    if (!this.#snapshot && edited.length > 0) await snapshot.addStaged(git);
    if (!this.#snapshot)
      Snapshot.prune(Snapshot.all(repository, spec.loop_slug).filter(({ folder }) => folder !== snapshot.folder));
    this.#snapshot = snapshot;
    const kept = edited.filter((path) => snapshot.has(relative(top, path)));
    this.#edited = new Map(kept.map((path) => [path, stampOf(path)]));
    if (kept.length > 0) this.#head = (await tipOf(git, { branch: '' })).commit;
  }

  /** The smallest first. */
  #withinLimit(paths: string[]): string[] {
    const bySize = paths.map((path) => ({ path, size: statsOf(path)?.size ?? 0 })).sort((a, b) => a.size - b.size);
    let room = MAX_UNTRACKED.bytes;
    const kept = bySize.slice(0, MAX_UNTRACKED.files).filter(({ size }) => {
      room -= size;
      return room >= 0;
    });
    if (kept.length < paths.length)
      this.#warn(
        `${count(paths.length - kept.length, 'untracked file')} past the first 10,000 or 256 MiB would not come back with undo. If git is to ignore them, say so in .gitignore.`,
      );
    return kept.map(({ path }) => path);
  }
}

/**
 * For checkouts with no sandbox, whose workers can reach the project by its path. The person may be editing it too, so a
 * loss cannot be put down to a worker, and nothing is stopped or put back.
 */
export function keepingUncommitted(
  isolation: Isolation,
  workspace: Workspace,
  warn: (message: string) => void,
): Isolation {
  if (workspace.policy) return isolation;
  const uncommitted = new UncommittedWork(workspace.current.loop, workspace.runner, warn);
  const oneAtATime = pLimit(1);
  return {
    ...isolation,
    async work(worker, attempt, examine) {
      await oneAtATime(() => uncommitted.keepUp(attempt.key.replace(/\/.*/, '')));
      const worked = await isolation.work(worker, attempt, examine);
      const lost = oneLine((await oneAtATime(() => uncommitted.lost())).join(', '), 500);
      if (lost) warn(`Your uncommitted edits went while a worker ran: ${lost}\n  Copies are in ${uncommitted.folder}.`);
      return worked;
    },
  };
}
