import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { cannotWrite } from './append-file.ts';
import { writeInFolder } from './deletable.ts';

/**
 * Replaces a file so that a reader sees all of the old or all of the new. With `flush`, also after a power cut.
 * Not write-file-atomic, which on a full disk may put half a file in place, and follows a link that a worker left.
 */
export function publish(path: string, text: string | Buffer, options: { flush?: boolean; mode?: number } = {}): void {
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    writeInFolder(path, () => {
      try {
        writeFileSync(temporary, text, options);
        renameSync(temporary, path);
      } finally {
        rmSync(temporary, { force: true });
      }
    });
  } catch (error) {
    throw cannotWrite(path, error);
  }
}
