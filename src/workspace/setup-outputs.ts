import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessGone } from '../sys/files/deletable.ts';
import { isInside } from '../sys/files/relocate.ts';
import { removeTree } from '../sys/files/remove.ts';
import { isPresent, walk } from '../sys/files/walk.ts';

interface Entry {
  stats: Stats;
  /** For a link: its target. For a file: an untouched copy, which may be the project's own. */
  source?: string;
}

const isUntouched = (now: Stats, then: Stats): boolean =>
  now.ino === then.ino && now.ctimeMs === then.ctimeMs && now.size === then.size;

/** A copy keeps its size and time, so this tells whether the project still has the same file. */
function isSameCopy(path: string, { size, mtimeMs }: Stats): boolean {
  const original = unlessGone(() => lstatSync(path, { throwIfNoEntry: false }));
  return original?.isFile() === true && original.size === size && Math.abs(original.mtimeMs - mtimeMs) < 1;
}

interface Options {
  /** The folders that files may have been copied from, and can be again. */
  originals: string[];
  /** Where any other file is backed up. */
  backups: string;
  /** The paths to leave as they are. */
  lasting: string[];
}

/** All that a checkout holds beside its tracked files, once `copy` and `setup` are done, and the means to put it back. */
export class SetupOutputs {
  readonly #top: string;
  readonly #lasting: string[];
  readonly #entries = new Map<string, Entry>();

  /** `paths` are relative to `top`, the checkout's. */
  constructor(paths: string[], top: string, { originals, backups, lasting }: Options) {
    this.#top = top;
    this.#lasting = lasting;
    mkdirSync(backups);
    const sourceOf = (path: string, stats: Stats): string | undefined => {
      if (stats.isSymbolicLink()) return readlinkSync(join(top, path));
      if (!stats.isFile()) return undefined;
      const original = originals.find((folder) => isSameCopy(`${folder}/${path}`, stats));
      if (original) return `${original}/${path}`;
      const backup = join(backups, String(this.#entries.size));
      copyFileSync(join(top, path), backup, constants.COPYFILE_FICLONE);
      utimesSync(backup, stats.atimeMs / 1000, stats.mtimeMs / 1000);
      return backup;
    };
    for (const start of paths) {
      walk(top, start, (path, stats) => {
        if (this.#isLasting(path)) return false;
        this.#entries.set(path, { stats, source: sourceOf(path, stats) });
        return true;
      });
    }
  }

  get hasLasting(): boolean {
    return this.#lasting.length > 0;
  }

  has(path: string): boolean {
    return this.#entries.has(path);
  }

  /** Whether `path` is one of them, or was made since inside one. */
  covers(path: string): boolean {
    for (let each = path; each !== '.'; each = dirname(each)) if (this.#entries.has(each)) return true;
    return false;
  }

  /** Puts them back as they were, and removes all else under `paths`. False if a file can no longer be had. */
  restore(paths: string[]): boolean {
    const top = this.#top;
    const intact = new Set<string>();
    for (const start of paths) {
      walk(top, start, (path, stats) => {
        if (this.#isLasting(path)) return false;
        const known = this.#entries.get(path)?.stats;
        const isIntact =
          known !== undefined && (stats.isDirectory() ? stats.mode === known.mode : isUntouched(stats, known));
        const stays = isIntact || (stats.isDirectory() && this.#lasting.some((each) => isInside(each, path)));
        if (stays) intact.add(path);
        else removeTree(join(top, path));
        return stays;
      });
    }
    // One that is still there was not among `paths`, so git tracks it by now.
    for (const [path, entry] of this.#entries)
      if (!intact.has(path) && !isPresent(join(top, path)) && !this.#putBack(path, entry)) return false;
    return true;
  }

  #isLasting(path: string): boolean {
    return this.#lasting.some((each) => isInside(path, each));
  }

  #putBack(path: string, entry: Entry): boolean {
    const { stats, source } = entry;
    const file = join(this.#top, path);
    mkdirSync(dirname(file), { recursive: true });
    if (stats.isDirectory()) {
      mkdirSync(file);
      chmodSync(file, stats.mode);
    } else if (source === undefined) {
      return true; // A socket or a pipe is of no use without its process.
    } else if (stats.isSymbolicLink()) {
      symlinkSync(source, file);
    } else {
      if (!isSameCopy(source, stats)) return false;
      copyFileSync(source, file, constants.COPYFILE_FICLONE);
      chmodSync(file, stats.mode);
      utimesSync(file, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
    entry.stats = lstatSync(file);
    return true;
  }
}
