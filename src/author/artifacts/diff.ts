import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { withoutChecksum } from './checksum.ts';
import type { PreparedFile } from './files.ts';

const MAX_CHANGED_LINES = 2000;

/** A unified diff from the file on disk to its new content. */
export function diffOf({ existing = '', content }: PreparedFile, name: string): string {
  const [before, after] = [withoutChecksum(existing), withoutChecksum(content)];
  if (before === after) return 'Only its last line, the checksum, differs.\n';
  const options = { context: 2, maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(name, name, before, after, 'on disk', 'from the spec', options);
  return patch ?? `More than ${MAX_CHANGED_LINES} lines differ.\n`;
}
