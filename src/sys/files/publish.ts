import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { cannotWrite } from './append-file.ts';
import { writeInFolder } from './deletable.ts';

/** Replaces a file so that a reader sees all of the old or all of the new. With `fsync`, also after a power cut. */
export function publish(path: string, text: string | Buffer, options: { fsync?: boolean; mode?: number } = {}): void {
  // The library's own write may stop short on a full disk and still succeed. This one throws.
  const tmpfileCreated = (temporary: string): void => writeFileSync(temporary, text);
  try {
    writeInFolder(path, () => {
      // The library follows a link, which a worker could have aimed at a file outside its sandbox.
      if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
      writeFileAtomic.sync(path, '', { fsync: false, ...options, tmpfileCreated });
    });
  } catch (error) {
    throw cannotWrite(path, error);
  }
}
