import { statSync } from 'node:fs';
import { KeptChanges } from '../../state/kept-changes.ts';
import type { Store } from '../../state/store.ts';
import { unlessGone } from '../../sys/files/deletable.ts';

/** A person's work on one target, as a kept change that stays until it has landed. */
export class Draft {
  /** Absolute. */
  readonly path: string;
  readonly #kept: KeptChanges;
  readonly #id: string;

  constructor(store: Store, id: string) {
    this.#kept = new KeptChanges(store);
    this.#id = id;
    this.path = this.#kept.absolute(this.#relativePath);
  }

  /** An empty patch replaces nothing, since the work may only be in a stash. */
  save(patch: Buffer): void {
    if (patch.length > 0 && !this.#kept.read(this.#relativePath)?.equals(patch))
      this.#kept.write(this.#relativePath, { patch });
  }

  /** Makes a copy that no later save replaces, and returns its path relative to the root. */
  archive(): string | undefined {
    const patch = this.#kept.read(this.#relativePath);
    return patch && this.#kept.heldAs(this.#kept.hold({ patch }));
  }

  /** Whether it exists, and nothing has been written to `other` since. */
  isNewerThan(other: string | undefined): boolean {
    const [own, theirs] = [this.path, other].map((path) => path && unlessGone(() => statSync(path).mtimeMs));
    return Boolean(own) && Number(own) >= Number(theirs ?? 0);
  }

  remove(): void {
    this.#kept.remove(this.#relativePath);
  }

  get #relativePath(): string {
    return this.#kept.draftOf(this.#id);
  }
}
