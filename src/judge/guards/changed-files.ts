import { readBlobs } from '../../sys/git/blobs.ts';
import type { Git } from '../../sys/git/git.ts';
import type { FileChange } from '../../sys/git/trees.ts';
import type { ChangedFile, FileVersion } from './guard.ts';

const MAX_TEXT_BYTES = 8 * 1024 * 1024;
const LINK_MODE = '120000';

/** The contents of `changes`, before and after, for the guards. */
export async function loadChangedFiles(
  git: Git,
  changes: FileChange[],
  fromRoot: (path: string) => string,
): Promise<ChangedFile[]> {
  const blobs = await readBlobs(
    git,
    changes.flatMap(({ idBefore, id }) => [idBefore, id]).filter((id) => !/^0+$/.test(id)),
    MAX_TEXT_BYTES,
  );
  const versionOf = (id: string, mode: string): FileVersion | undefined => {
    if (/^0+$/.test(mode)) return undefined;
    const { size = 0, bytes } = blobs.get(id) ?? {};
    const isLink = mode === LINK_MODE;
    return {
      size,
      isLink,
      text: !bytes || isLink || bytes.subarray(0, 8000).includes(0) ? '' : new TextDecoder().decode(bytes),
    };
  };
  return changes.map(({ path, idBefore, modeBefore, id, mode }) => ({
    path: fromRoot(path),
    before: versionOf(idBefore, modeBefore),
    after: versionOf(id, mode),
  }));
}
