import { cpSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../sys/text/hash.ts';
import type { Mount } from './bubblewrap.ts';
import { realPath } from './bubblewrap.ts';
import type { Throwaway } from './home.ts';
import { standIn } from './stand-in.ts';

/** Mounts under which what is written ends up in `folder`, or nowhere. */
export class Throwaways {
  readonly folder: string;
  readonly #hasOverlays: boolean;
  readonly #standIns = new Map<string, Mount[]>();

  constructor(folder: string, hasOverlays: boolean) {
    this.folder = folder;
    this.#hasOverlays = hasOverlays;
  }

  /**
   * With `keeps`, later commands find what this one writes. An overlay that keeps anything flushes the whole disk when
   * it is unmounted, which is too slow for every command. `ownMounts` are real paths, and are never copied.
   */
  of(throwaway: Throwaway, keeps: boolean, ownMounts: string[] = []): Mount[] {
    const path = realPath(throwaway.path);
    if (!path) return [];
    const folder = this.placeOf(path);
    if (!this.#hasOverlays) {
      const known = existsSync(folder) && this.#standIns.get(path);
      const mounts = known || standIn({ ...throwaway, path }, folder, ownMounts);
      this.#standIns.set(path, mounts);
      return mounts;
    }
    if (!keeps) return [{ path, access: 'overlay', layers: existsSync(folder) ? [path, folder] : [path] }];
    mkdirSync(folder, { recursive: true });
    return [{ path, access: 'overlay', layers: [path], upper: { folder, work: mkdtempSync(`${folder}.work-`) } }];
  }

  /** The same for a single file. */
  ofFile(path: string): Mount[] {
    if (!realPath(path)) return [];
    const source = this.placeOf(path);
    if (!existsSync(source)) cpSync(path, source, { dereference: true });
    return [{ path, access: 'write', source }];
  }

  /** Where what is written to `path` is kept. */
  placeOf(path: string): string {
    return join(this.folder, hashOf(path, 12));
  }
}
