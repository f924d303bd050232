import { createHash } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { HeldStore, heldPatchPath } from '../../state/kept-changes.ts';
import type { Store } from '../../state/store.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { publish } from '../../sys/files/publish.ts';

/** A person's work on one target, as a patch that stays until it has landed. It is apart from the runs, which are pruned. */
export class Draft {
  readonly path: string;
  readonly #held: HeldStore;
  readonly #slug: string;

  constructor(store: Store, id: string) {
    this.#held = new HeldStore(store);
    this.#slug = store.name;
    this.path = this.#held.pathOf(`draft_${createHash('sha256').update(id).digest('hex').slice(0, 16)}`);
  }

  /** An empty patch replaces nothing, since the work may only be in a stash. */
  save(patch: Buffer): void {
    if (patch.length === 0 || this.#read()?.equals(patch)) return;
    publish(this.path, patch, { fsync: true });
  }

  /** Makes a copy that no later save replaces, and returns its path relative to the root. */
  archive(): string | undefined {
    const patch = this.#read();
    return patch && heldPatchPath(this.#slug, this.#held.keep({ patch }));
  }

  /** Whether it exists, and nothing has been written to `other` since. */
  isNewerThan(other: string | undefined): boolean {
    const [own, theirs] = [this.path, other].map((path) => path && unlessGone(() => statSync(path).mtimeMs));
    return Boolean(own) && Number(own) >= Number(theirs ?? 0);
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }

  #read(): Buffer | undefined {
    return unlessGone(() => readFileSync(this.path));
  }
}
