import { join, relative } from 'node:path';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { ownFiles } from '../../spec/own-files.ts';
import { Git } from '../../sys/git/git.ts';
import { findRepository, type Repository, tipOf, uncommittedFiles } from '../../sys/git/repository.ts';
import { count } from '../../sys/text/phrases.ts';
import { Snapshot, statsOf } from '../../workspace/snapshot.ts';
import { isBookkeeping } from '../../workspace/uncommitted.ts';

/** Untracked files past this are data, not work. */
const MAX_UNTRACKED = { files: 10_000, bytes: 256 * 1024 * 1024 };

/** After a pause this long, a person may have edited more. */
const PAUSE_MS = 1000;

function stampOf(path: string): string | undefined {
  const stats = statsOf(path);
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

/** Keeps a person's uncommitted work from workers that run in the project itself. */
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
  run = '';

  constructor(loop: Loop, runner: CommandRunner, warn: (message: string) => void) {
    this.#loop = loop;
    this.#git = new Git(runner, { cwd: loop.root, env: { GIT_OPTIONAL_LOCKS: '0' } });
    this.#warn = warn;
  }

  /** Call it when a worker is about to start and none is running. */
  async keep(run: string): Promise<void> {
    this.#repository ??= findRepository(this.#git);
    const repository = await this.#repository;
    if (repository && Date.now() - (this.#idleSince ?? 0) >= PAUSE_MS) await this.#update(repository, run);
    this.#snapshot?.markIdle(false);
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

  async #update(repository: Repository, run: string): Promise<void> {
    const { top } = repository;
    const { root, spec } = this.#loop;
    const git = this.#git.with({ cwd: top });
    const own = ownFiles(this.#loop).map((file) => join(root, file));
    const isWork = (path: string): boolean => !own.includes(path) && !isBookkeeping(this.#loop, path);
    const edited = (await uncommittedFiles(git, repository)).filter(isWork);
    const others = await git.names('ls-files', '-z', '--others', '--exclude-standard');
    const untracked = this.#withinLimit(others.map((file) => join(top, file)).filter(isWork));

    this.run ||= run;
    const snapshot = this.#snapshot ?? new Snapshot(repository, spec.loop_slug, run);
    const since = snapshot.idleSince ?? this.#idleSince;
    for (const path of [...edited, ...untracked]) {
      const [file, stats] = [relative(top, path), statsOf(path)];
      // What changed while workers ran is theirs, and must not replace the person's version.
      const isPersons = since === undefined ? !snapshot.has(file) : (stats?.ctimeMs ?? 0) > since;
      if (isPersons && !stats?.isDirectory()) snapshot.add(file);
    }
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
