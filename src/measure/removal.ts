import { basename, dirname } from 'node:path';
import { relocateText } from '../sys/files/relocate.ts';

// Without a format, all that is known of a target is whether it is listed.

export type Rename = [before: string, after: string];

/** A line number moves whenever the file is edited above it. */
const withoutLine = (id: string): string => id.replace(/:\d+(:\d+)?(?=[:\s]|$)/, '');

/** Git reports only files. One that keeps its name in another folder may have gone there with its folder. */
function withFolders([before, after]: Rename): Rename[] {
  const isMoved = basename(before) === basename(after) && before.includes('/') && after.includes('/');
  return [[before, after], ...(isMoved ? withFolders([dirname(before), dirname(after)]) : [])];
}

/** The ids that `id` would have after `renames`. It may spell a path from any folder that both names are in. */
function spellingsAfter(id: string, renames: Rename[]): Set<string> {
  const ids = new Set([id]);
  for (const [before, after] of renames) {
    const pairs: Rename[] = [
      [before, after],
      [basename(before), basename(after)],
    ];
    for (
      let end = before.indexOf('/') + 1;
      end > 0 && after.startsWith(before.slice(0, end));
      end = before.indexOf('/', end) + 1
    ) {
      pairs.push([before.slice(end), after.slice(end)]);
    }
    for (const [from, to] of pairs) for (const known of [...ids]) ids.add(relocateText(known, { from, to }));
  }
  return ids;
}

/** How many ids a listing has that are the same but for a line number. */
function countAlike(ids: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const id of ids) counts.set(withoutLine(id), (counts.get(withoutLine(id)) ?? 0) + 1);
  return counts;
}

/** Compares two lists in a way that a rename or a moved line does not fool. */
export class Removals {
  readonly #before: Map<string, number>;
  readonly #after: Map<string, number>;
  readonly #renames: Rename[];

  constructor(before: Iterable<string>, after: Iterable<string>, renames: Rename[]) {
    this.#before = countAlike(before);
    this.#after = countAlike(after);
    this.#renames = renames.flatMap(withFolders);
  }

  /** Whether, for each of `ids`, the list has one fewer that is like it. */
  covers(ids: string[]): boolean {
    return [...countAlike(ids)].every(
      ([id, wanted]) => this.#count(this.#before, id) - this.#count(this.#after, id) >= wanted,
    );
  }

  /** Whether none like `id` is left. */
  isCleared(id: string): boolean {
    return this.#count(this.#after, withoutLine(id)) === 0;
  }

  #count(counts: Map<string, number>, id: string): number {
    return [...spellingsAfter(id, this.#renames)].reduce((sum, each) => sum + (counts.get(each) ?? 0), 0);
  }
}
