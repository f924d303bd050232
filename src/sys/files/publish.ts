import { renameSync, writeFileSync } from 'node:fs';
import { cannotWrite } from './append-file.ts';
import { writeInFolder } from './deletable.ts';

/** Replaces a small file so that a reader sees all of the old or all of the new. */
export function publish(path: string, text: string | Buffer): void {
  try {
    writeInFolder(path, () => {
      writeFileSync(`${path}.tmp`, text);
      renameSync(`${path}.tmp`, path);
    });
  } catch (error) {
    throw cannotWrite(path, error);
  }
}
