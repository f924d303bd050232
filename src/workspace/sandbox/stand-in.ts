// A throwaway folder for a bubblewrap that has no overlays, as before 0.10.
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expectedError } from '../../sys/errors.ts';
import { removeTree } from '../../sys/files/remove.ts';
import { walk } from '../../sys/files/walk.ts';
import type { Mount } from './bubblewrap.ts';
import type { Throwaway } from './home.ts';

const MAX_ENTRIES = 200;
const MAX_BYTES = 4 * 1024 * 1024;

/** Copies an entry if that is quick, and says whether it did. */
function copyIfSmall(folder: string, name: string, to: string): boolean {
  let [entries, bytes] = [0, 0];
  const isSmall = (): boolean => entries <= MAX_ENTRIES && bytes <= MAX_BYTES;
  try {
    walk(folder, name, (_, stats) => {
      entries++;
      bytes += stats.isFIFO() || stats.isSocket() ? Number.POSITIVE_INFINITY : stats.size;
      return isSmall();
    });
    if (isSmall()) cpSync(join(folder, name), join(to, name), { recursive: true, verbatimSymlinks: true });
    return isSmall();
  } catch (error) {
    if (!expectedError(error)) throw error;
    removeTree(join(to, name));
    return false;
  }
}

/**
 * Fills `folder` to stand in for a throwaway one: small entries are copied, and large ones are mounted read-only.
 * What has `ownMounts` is left to those.
 */
export function standIn({ path, disposable }: Throwaway, folder: string, ownMounts: string[]): Mount[] {
  mkdirSync(folder, { recursive: true });
  const large = (existsSync(path) ? readdirSync(path) : []).filter(
    (name) => !disposable?.test(name) && !ownMounts.includes(join(path, name)) && !copyIfSmall(path, name, folder),
  );
  return [
    { path, access: 'write', source: folder },
    ...large.map((name): Mount => ({ path: join(path, name), access: 'read' })),
  ];
}
