import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { unlessGone } from '../sys/files/deletable.ts';
import { publish } from '../sys/files/publish.ts';
import { hashOf } from '../sys/text/hash.ts';
import { parseJson, toJson } from '../sys/text/json.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Store } from './store.ts';
/** A change that has not landed: one that is queued, refused, held for approval, or a person's draft. */
export interface KeptChange {
  /** Empty if no file has changed. */
  patch: Buffer;
  /** For an attempt that an `approve` step holds: the steps that it has finished, that one included. */
  steps?: Checkpoint[];
}

const NAME_LENGTH = 16;

const nameOf = (patch: Buffer, steps = ''): string => hashOf(Buffer.concat([patch, Buffer.from(steps)]), NAME_LENGTH);

const stepsPathOf = (path: string): string => path.replace(/\.patch$/, '.json');

/** Relative to the root. */
export const heldPatchPath = (slug: string, name: string): string => join('.loop', slug, 'held', `${name}.patch`);

/**
 * A loop's kept changes, each a patch at a path relative to the root. An attempt's own lies beside its log, and is
 * pruned with its run. What a person is to answer for, or has written, lies in `held/`, which outlives the runs.
 */
export class KeptChanges {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The path for the change of the attempt that has this log. */
  ofAttempt(logFile: string): string {
    return logFile.replace(/\.log$/, '.patch');
  }

  /** The path for a person's work on a target. */
  draftOf(id: string): string {
    return this.heldAs(`draft_${hashOf(id, NAME_LENGTH)}`);
  }

  heldAs(name: string): string {
    return heldPatchPath(this.#store.name, name);
  }

  absolute(path: string): string {
    return resolve(this.#store.root, path);
  }

  /** Returns once it is on the disk. */
  write(path: string, { patch, steps }: KeptChange): void {
    const file = this.absolute(path);
    mkdirSync(dirname(file), { recursive: true });
    if (steps) publish(stepsPathOf(file), toJson(steps), { flush: true });
    publish(file, patch, { flush: true });
  }

  read(path: string): Buffer | undefined {
    return unlessGone(() => readFileSync(this.absolute(path)));
  }

  remove(path: string): void {
    rmSync(this.absolute(path), { force: true });
  }

  /** Keeps a change for a person, and returns its name. That is a hash, so an approval fits only what was shown. */
  hold(change: KeptChange): string {
    const name = nameOf(change.patch, change.steps && toJson(change.steps));
    this.write(this.heldAs(name), change);
    return name;
  }

  /** Undefined if it has gone, or has been altered. */
  held(name: string): KeptChange | undefined {
    if (!/^[\da-f]{16}$/.test(name)) return undefined;
    const patch = this.read(this.heldAs(name));
    const steps = this.read(stepsPathOf(this.heldAs(name)))?.toString();
    if (!patch || nameOf(patch, steps) !== name) return undefined;
    return { patch, steps: steps === undefined ? undefined : (parseJson(steps) as Checkpoint[]) };
  }
}
