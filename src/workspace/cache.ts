import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { CurrentLoop, Loop } from '../spec/loop.ts';
import { codeOf, expectedError, UsageError } from '../sys/errors.ts';
import { unlessGone } from '../sys/files/deletable.ts';
import { namesIn } from '../sys/files/read.ts';
import type { Move } from '../sys/files/relocate.ts';
import { isInside } from '../sys/files/relocate.ts';
import { removeLargeTree } from '../sys/files/remove.ts';
import { isPresent } from '../sys/files/walk.ts';
import type { Repository } from '../sys/git/repository.ts';
import type { FileChange } from '../sys/git/trees.ts';
import { copyEntries, copyIn, copyLimits, rewritePathsUnder } from './copy.ts';

/** The paths of `runtime.cache`, from the top of the repository, without those inside another. */
export function cachePaths({ root, spec }: Loop, top: string): string[] {
  const paths = [...new Set(spec.runtime.cache?.map((path) => relative(top, join(root, path))))];
  return paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)));
}

/** mypy and Python take a file to be unchanged if its size is, and its time in whole seconds. So this waits out that second. */
export async function untilEditsShow(top: string, changes: FileChange[], signal: AbortSignal): Promise<void> {
  const secondOf = (path: string): number =>
    Math.floor((unlessGone(() => lstatSync(join(top, path)))?.mtimeMs ?? 0) / 1000);
  const latest = changes.reduce((second, { path }) => Math.max(second, secondOf(path)), 0);
  // The clock that stamps files runs a few milliseconds behind.
  const wait = (latest + 1) * 1000 + 20 - Date.now();
  if (wait > 0) await sleep(Math.min(wait, 1020), undefined, { signal });
}

/** Whether no link lies on the way to `path`, through which it would be somebody else's. */
const isReachedDirectly = (top: string, path: string): boolean =>
  dirname(path) === '.' ||
  (unlessGone(() => lstatSync(join(top, dirname(path))))?.isSymbolicLink() !== true &&
    isReachedDirectly(top, dirname(path)));

/**
 * What the gates' checkouts leave of `runtime.cache` between runs, each under its own name. It is in the git folder,
 * where the project's own tools do not look. A name's folder is only ever replaced whole.
 */
export class CacheStore {
  readonly #runner: CommandRunner;
  readonly #current: CurrentLoop;
  readonly #folder: string;
  readonly #isReadOnly: boolean;
  /** The checkout that has each name's caches now. */
  readonly #inUse = new Map<string, Move>();

  constructor(
    current: CurrentLoop,
    runner: CommandRunner,
    { gitFolder }: Repository,
    { isReadOnly }: { isReadOnly: boolean },
  ) {
    this.#current = current;
    this.#runner = runner;
    this.#folder = join(gitFolder, 'create-loop-cache', current.loop.spec.loop_slug);
    this.#isReadOnly = isReadOnly;
  }

  /** Where the files kept under `name` are, or those of every name. */
  foldersOf(name?: string): string[] {
    const names = name ? [name] : namesIn(this.#folder).filter((each) => !each.startsWith('.'));
    return names.map((each) => join(this.#folder, each, 'files'));
  }

  /** Fills a new checkout's caches from those kept under `name` or, for a worker, any name; or else from the project's own. */
  async copyInto(move: Move, name: string | undefined, signal: AbortSignal): Promise<void> {
    const { loop } = this.#current;
    const limits = copyLimits(loop, signal);
    for (const path of cachePaths(loop, move.from)) {
      if (isPresent(join(move.to, path)) || !isReachedDirectly(move.to, path))
        throw new UsageError(
          `runtime.cache: ${path} is committed, or behind a link.\n  List only paths that git ignores.`,
        );
      const files = this.foldersOf(name).find((folder) => isPresent(join(folder, path)));
      const origin = files && unlessGone(() => readFileSync(join(files, '../origin'), 'utf8'));
      if (files && origin) {
        const folders = { from: dirname(join(files, path)), to: dirname(join(move.to, path)) };
        await copyEntries(this.#runner, [basename(path)], folders, limits);
        rewritePathsUnder(path, { from: origin, to: move.to });
      } else if (existsSync(join(move.from, path))) await copyIn(this.#runner, path, move, limits);
    }
    if (name) this.#inUse.set(name, move);
  }

  /** Takes the caches out of the checkouts that have them, or out of one, which must not be used again. */
  async takeBack(only?: Move): Promise<void> {
    for (const [name, move] of this.#inUse) {
      if (only && move !== only) continue;
      this.#inUse.delete(name);
      if (this.#isReadOnly) continue;
      await this.#keep(name, move).catch((error: unknown) => {
        // The next run is only slower for it.
        if (!expectedError(error)) throw error;
      });
    }
  }

  async #keep(name: string, { from: top, to: checkout }: Move): Promise<void> {
    const { loop } = this.#current;
    const paths = cachePaths(loop, top).filter(
      (path) => isReachedDirectly(checkout, path) && isPresent(join(checkout, path)),
    );
    if (paths.length === 0) return;
    const [next, kept] = [join(this.#folder, `.${name}`), join(this.#folder, name)];
    await removeLargeTree(next);
    for (const path of paths) {
      const folders = { from: dirname(join(checkout, path)), to: dirname(join(next, 'files', path)) };
      mkdirSync(folders.to, { recursive: true });
      try {
        renameSync(join(checkout, path), join(next, 'files', path));
      } catch (error) {
        if (codeOf(error) !== 'EXDEV') throw error;
        await copyEntries(this.#runner, [basename(path)], folders, copyLimits(loop, new AbortController().signal));
      }
    }
    writeFileSync(join(next, 'origin'), checkout);
    // Moved aside first, since a kill in the middle of its removal would leave a part of it.
    unlessGone(() => renameSync(kept, join(next, 'old')));
    renameSync(next, kept);
    await removeLargeTree(join(kept, 'old'));
  }
}
