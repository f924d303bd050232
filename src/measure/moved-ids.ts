import { basename, dirname } from 'node:path';
import { relocateText } from '../sys/files/relocate.ts';

// Without a format, a target is known only by its id, which a rename or a moved line can change.

export type Rename = [before: string, after: string];

/** A line number moves whenever the file is edited above it. */
export const withoutLine = (id: string): string => id.replace(/:\d+(:\d+)?(?=[:\s]|$)/, '');

/** Git reports only files. One that keeps its name in another folder may have gone there with its folder. */
function withFolders([before, after]: Rename): Rename[] {
  const isMoved = basename(before) === basename(after) && before.includes('/') && after.includes('/');
  return [[before, after], ...(isMoved ? withFolders([dirname(before), dirname(after)]) : [])];
}

/** The ids that `id` would have after `renames`. It may spell a path from any folder that both names are in. */
export function spellingsAfter(id: string, renames: Rename[]): Set<string> {
  const ids = new Set([id]);
  for (const [before, after] of renames.flatMap(withFolders)) {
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
