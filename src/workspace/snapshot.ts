import {
  constants,
  cpSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { KEPT_RUNS } from '../state/store.ts';
import { cannotWrite } from '../sys/files/append-file.ts';
import { unlessGone, writeInFolder } from '../sys/files/deletable.ts';
import { publish } from '../sys/files/publish.ts';
import { namesIn } from '../sys/files/read.ts';
import type { Git } from '../sys/git/git.ts';
import type { Repository } from '../sys/git/repository.ts';

export const statsOf = (path: string): Stats | undefined => unlessGone(() => lstatSync(path));

function contentOf(path: string): Buffer | undefined {
  const stats = statsOf(path);
  if (stats?.isSymbolicLink()) return Buffer.from(`link to ${readlinkSync(path)}`);
  return stats?.isFile() ? readFileSync(path) : undefined;
}

/** False if there is nothing to copy. */
function copyFile(from: string, to: string): boolean {
  if (!statsOf(from)) return false;
  try {
    rmSync(to, { force: true });
    cpSync(from, to, { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    return true;
  } catch (error) {
    throw cannotWrite(to, error);
  }
}

/** The files that SQLite keeps beside a database. They belong to one state of it, and would damage any other. */
const DATABASE_LOG = /-(wal|shm|journal)$/;

export interface Restored {
  restored: string[];
  /** Those that someone has changed since the run, which are left as they are. */
  changedSince: string[];
  /** The patch of what was staged, if the index has changed too much to take it back. */
  staged?: string;
  /** The folder that has their copies, and what the restored files replaced. */
  folder: string;
}

/**
 * Copies of the files that were uncommitted before a run's workers started, named from the top of the repository. They
 * are in git's folder, which `git clean` and `git reset` leave alone.
 */
export class Snapshot {
  readonly folder: string;
  readonly #top: string;

  constructor({ top, gitFolder }: Repository, slug: string, run: string) {
    this.#top = top;
    this.folder = join(gitFolder, 'create-loop-snapshots', slug, run);
  }

  /** Oldest first. */
  static all(repository: Repository, slug: string): Snapshot[] {
    const runs = namesIn(new Snapshot(repository, slug, '').folder).sort();
    return runs.map((run) => new Snapshot(repository, slug, run));
  }

  /** Drops the oldest, and from the others each copy of a file that is still as it was. */
  static prune(earlier: Snapshot[]): void {
    for (const [index, snapshot] of earlier.entries()) {
      for (const file of snapshot.#files()) if (snapshot.matches(file)) rmSync(snapshot.#copyOf(file));
      const isEmpty = snapshot.#files('').every((file) => file === 'idle');
      if (isEmpty || index < earlier.length - KEPT_RUNS) rmSync(snapshot.folder, { recursive: true, force: true });
    }
  }

  has(file: string): boolean {
    return statsOf(this.#copyOf(file)) !== undefined;
  }

  /** `later` is for a version that may be a worker's, and so must not replace the first. */
  add(file: string, part: 'before' | 'later' = 'before'): void {
    const [partial, copy] = [join(this.folder, 'partial'), join(this.folder, part, file)];
    // A run that resumes after a kill trusts the copies that it finds, so each must be whole.
    if (copyFile(join(this.#top, file), partial)) writeInFolder(copy, () => renameSync(partial, copy));
  }

  /** Keeps what is staged, which may be a version that no file has. `git` runs at the top. */
  async addStaged(git: Git): Promise<void> {
    if (statsOf(this.#staged)) return;
    const partial = git.runner.temp.newPath('staged-');
    await git.run('diff-index', '--cached', '--binary', '--ita-invisible-in-index', `--output=${partial}`, 'HEAD');
    if (statsOf(partial)?.size) publish(this.#staged, readFileSync(partial));
  }

  /** Stages that again, unless it still is. Gives the patch if it no longer applies. */
  async restoreStaged(git: Git): Promise<string | undefined> {
    const applies = (...flags: string[]): Promise<boolean> =>
      git.succeeds('apply', '--cached', '--whitespace=nowarn', ...flags, this.#staged);
    const isStaged = !statsOf(this.#staged) || (await applies('--reverse', '--check')) || (await applies());
    return isStaged ? undefined : this.#staged;
  }

  /** Whether the file is still as it was copied. */
  matches(file: string): boolean {
    const now = contentOf(join(this.#top, file));
    return now !== undefined && contentOf(this.#copyOf(file))?.equals(now) === true;
  }

  /** Since when no worker has run, so that any later change is a person's. Undefined if one was cut short. */
  get idleSince(): number | undefined {
    return statsOf(join(this.folder, 'idle'))?.ctimeMs;
  }

  markIdle(isIdle: boolean): void {
    if (!isIdle) rmSync(join(this.folder, 'idle'), { force: true });
    else if (statsOf(this.folder)) publish(join(this.folder, 'idle'), '');
  }

  /** Puts back the wanted files that the run changed or removed. */
  restore(isWanted: (path: string) => boolean): Restored {
    const { idleSince = Number.POSITIVE_INFINITY, folder } = this;
    const outcome: Restored = { restored: [], changedSince: [], folder };
    for (const file of this.#files().sort()) {
      const path = join(this.#top, file);
      if (!isWanted(path) || this.matches(file)) continue;
      const stats = statsOf(path);
      const isBlocked = stats ? stats.isDirectory() : statsOf(dirname(path))?.isFile();
      const database = path.replace(DATABASE_LOG, '');
      const isInUse = statsOf(`${database}-wal`) !== undefined || outcome.changedSince.includes(database);
      if (isBlocked || isInUse || (stats?.ctimeMs ?? 0) > idleSince) {
        outcome.changedSince.push(path);
        continue;
      }
      copyFile(path, join(folder, 'replaced', file));
      copyFile(this.#copyOf(file), path);
      outcome.restored.push(path);
    }
    return outcome;
  }

  get #staged(): string {
    return join(this.folder, 'staged.patch');
  }

  #copyOf(file: string): string {
    return join(this.folder, 'before', file);
  }

  #files(part = 'before', under = join(this.folder, part)): string[] {
    return (unlessGone(() => readdirSync(under, { withFileTypes: true })) ?? []).flatMap((entry) => {
      const path = join(under, entry.name);
      return entry.isDirectory() ? this.#files(part, path) : relative(join(this.folder, part), path);
    });
  }
}
