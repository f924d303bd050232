import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from '../sys/files/deletable.ts';
import { parseJson, toJson } from '../sys/text/json.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Store } from './store.ts';

/** Work that waits for a person. */
export interface HeldWork {
  /** Empty if no file has changed. */
  patch: Buffer;
  /** For an attempt that an `approve` step holds: the steps that it has finished, that one included. */
  steps?: Checkpoint[];
}

const nameOf = (patch: Buffer, steps = ''): string =>
  createHash('sha256').update(patch).update(steps).digest('hex').slice(0, 16);

/** Relative to the root. */
export const heldPatchPath = (slug: string, name: string): string => join('.loop', slug, 'held', `${name}.patch`);

/** A loop's held work, apart from its runs so that pruning those loses none. A name is a hash, so an approval fits only what was shown. */
export class HeldStore {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns its name, once it is on the disk. */
  keep({ patch, steps }: HeldWork): string {
    const json = steps && toJson(steps);
    const name = nameOf(patch, json);
    mkdirSync(join(this.#store.folder, 'held'), { recursive: true });
    writeFileSync(this.pathOf(name, 'patch'), patch, { flush: true });
    if (json) writeFileSync(this.pathOf(name, 'json'), json, { flush: true });
    return name;
  }

  /** Undefined if it has gone, or has been altered. */
  read(name: string): HeldWork | undefined {
    if (!/^[\da-f]{16}$/.test(name)) return undefined;
    const patch = unlessGone(() => readFileSync(this.pathOf(name, 'patch')));
    const json = unlessGone(() => readFileSync(this.pathOf(name, 'json'), 'utf8'));
    if (!patch || nameOf(patch, json) !== name) return undefined;
    return { patch, steps: json === undefined ? undefined : (parseJson(json) as Checkpoint[]) };
  }

  pathOf(name: string, kind: 'patch' | 'json' = 'patch'): string {
    return join(this.#store.folder, 'held', `${name}.${kind}`);
  }
}
