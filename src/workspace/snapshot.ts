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

export interface Restored {
  restored: string[];
  /** Those that someone has changed since the run, which are left as they are. */
  changedSince: string[];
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
      const isEmpty = snapshot.#files().length + snapshot.#files('replaced').length === 0;
      if (isEmpty || index < earlier.length - KEPT_RUNS) rmSync(snapshot.folder, { recursive: true, force: true });
    }
  }

  has(file: string): boolean {
    return statsOf(this.#copyOf(file)) !== undefined;
  }

  add(file: string): void {
    const [partial, copy] = [join(this.folder, 'partial'), this.#copyOf(file)];
    // A run that resumes after a kill trusts the copies that it finds, so each must be whole.
    if (copyFile(join(this.#top, file), partial)) writeInFolder(copy, () => renameSync(partial, copy));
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
    for (const file of this.#files()) {
      const path = join(this.#top, file);
      if (!isWanted(path) || this.matches(file)) continue;
      const stats = statsOf(path);
      const isBlocked = stats ? stats.isDirectory() : statsOf(dirname(path))?.isFile();
      if (isBlocked || (stats?.ctimeMs ?? 0) > idleSince) {
        outcome.changedSince.push(path);
        continue;
      }
      copyFile(path, join(folder, 'replaced', file));
      copyFile(this.#copyOf(file), path);
      outcome.restored.push(path);
    }
    return outcome;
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
