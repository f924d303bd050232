import { isUtf8 } from 'node:buffer';
import { readBlobs } from '../../sys/git/blobs.ts';
import type { Git } from '../../sys/git/git.ts';
import type { FileChange } from '../../sys/git/trees.ts';
import { isSourceFile } from './file-kinds.ts';
import type { ChangedFile, FileVersion } from './guard.ts';

export const MAX_READ_MIB = 8;
const [LINK_MODE, EXECUTABLE_MODE] = ['120000', '100755'];

/** Git's own test for a binary file, but a NUL in a comment must not hide a source file. */
export function contentOf(path: string, bytes: Buffer): Pick<FileVersion, 'text' | 'form'> {
  const as = (form: FileVersion['form'], encoding: string) => ({ form, text: new TextDecoder(encoding).decode(bytes) });
  const mark = bytes.toString('hex', 0, 3);
  if (/^(fffe|feff)/.test(mark)) return as('UTF-16', mark.startsWith('ff') ? 'utf-16le' : 'utf-16be');
  if (bytes.subarray(0, 8000).includes(0) && !isSourceFile(path)) return { form: 'binary', text: '' };
  if (!isUtf8(bytes)) return as('an 8-bit encoding', 'latin1');
  return as(mark === 'efbbbf' ? 'UTF-8 with a BOM' : 'UTF-8', 'utf-8');
}

/** The contents of `changes`, before and after, for the guards. */
export async function loadChangedFiles(
  git: Git,
  changes: FileChange[],
  fromRoot: (path: string) => string,
): Promise<ChangedFile[]> {
  const ids = changes.flatMap(({ idBefore, id }) => [idBefore, id]).filter((id) => !/^0+$/.test(id));
  const blobs = await readBlobs(git, ids, MAX_READ_MIB * 2 ** 20);
  const versionOf = (path: string, id: string, mode: string): FileVersion | undefined => {
    if (/^0+$/.test(mode)) return undefined;
    // A submodule has no blob.
    const { size, bytes } = blobs.get(id) ?? { size: 0, bytes: Buffer.alloc(0) };
    const unread = { size, isExecutable: mode === EXECUTABLE_MODE, text: '' };
    if (mode === LINK_MODE) return { ...unread, form: 'link' };
    return bytes ? { ...unread, ...contentOf(path, bytes) } : { ...unread, form: 'too large' };
  };
  return changes.map(({ path, idBefore, modeBefore, id, mode }) => ({
    path: fromRoot(path),
    before: versionOf(path, idBefore, modeBefore),
    after: versionOf(path, id, mode),
  }));
}
