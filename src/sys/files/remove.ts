import { chmodSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../errors.ts';
import { unlessGone } from './deletable.ts';

function makeWritable(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unlessGone(() => makeWritable(join(path, name)));
}

/** Removes a file or a folder, even one with read-only folders in it, such as Go's module cache. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (codeOf(error) !== 'EACCES') throw error;
    makeWritable(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** The same for one as large as a checkout. Removing one file at a time takes many times as long on a busy disk. */
export const removeLargeTree = (path: string): Promise<void> =>
  rm(path, { recursive: true, force: true }).catch(() => removeTree(path));
