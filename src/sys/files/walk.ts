import { accessSync, constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { unlessGone } from './deletable.ts';

/** Calls `visit` for `path` and all that is under it, parents first. It follows no link, and skips a folder for which `visit` gives false. */
export function walk(folder: string, path: string, visit: (path: string, stats: Stats) => boolean | undefined): void {
  const stats = lstatSync(`${folder}/${path}`, { throwIfNoEntry: false });
  if (!stats || visit(path, stats) === false || !stats.isDirectory()) return;
  for (const name of readdirSync(`${folder}/${path}`)) walk(folder, `${path}/${name}`, visit);
}

export function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Like `existsSync`, but true of a broken link too. */
export const isPresent = (path: string): boolean => unlessGone(() => lstatSync(path)) !== undefined;
