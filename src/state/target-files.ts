import { posix } from 'node:path';
import { valueAt } from '../sys/text/json.ts';
import type { Target } from './target.ts';

const FILE_FIELDS = ['file', 'path', 'filePath', 'filename'];

/** The paths, relative to the root, that a target may stand for: its id, the part before `:12:`, or a field of its record. */
export function pathsNamedBy({ id, record }: Pick<Target, 'id' | 'record'>, root: string): string[] {
  const names = [id, id.split(':')[0], ...FILE_FIELDS.map((field) => valueAt(record, field))];
  return names.flatMap((name) => (typeof name === 'string' ? posix.relative(root, posix.resolve(root, name)) : []));
}
