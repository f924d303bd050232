import { posix } from 'node:path';
import { isObject, valueAt } from '../sys/text/json.ts';
import type { Target } from './target.ts';

// Which files a target is about. Without findings that is a guess, which each caller needs to err one way or the other.

const FILE_FIELDS = ['file', 'path', 'filePath', 'filename'];
/** The first word that is not a number, as in `412 src/a.js`, without a `:3:` or `(3,1)` and all that follows. */
const LEADING_PATH = /^(?:\s*\d+\s+)*([^\s:]+?)(?=[\s:]|\(\d|$)/;

function namesIn(id: string, values: unknown[]): string[] {
  return [id, id.split(':')[0], ...values].filter((name) => typeof name === 'string');
}

const valuesOf = (record: unknown): unknown[] => (isObject(record) ? Object.values(record) : []);

const fromRoot = (names: string[], root: string): string[] =>
  names.map((name) => posix.relative(root, posix.resolve(root, name)));

/** The paths that a target plainly names: its id, the part before `:12:`, or a field such as `file`. */
export function pathsNamedBy({ id, record }: Pick<Target, 'id' | 'record'>, root: string): string[] {
  const values = FILE_FIELDS.map((field) => valueAt(record, field));
  return fromRoot(namesIn(id, values), root);
}

/** The paths that a target may be about: its findings' files, or else its id and any string of its record. */
export function pathsOf({ id, record, findings }: Target, root: string): string[] {
  if (!findings) return fromRoot(namesIn(id, valuesOf(record)), root);
  return [...new Set(findings.flatMap(({ file }) => file ?? []))];
}

/** Whether a target with no findings is about `file`. It may leave out folders, as `ls` does, or be absolute. */
export function namesFile({ id, record }: Target, file: string): boolean {
  return namesIn(id, [LEADING_PATH.exec(id)?.[1], ...valuesOf(record)]).some((name) =>
    name.startsWith('/') ? name.endsWith(`/${file}`) : `/${file}`.endsWith(`/${name.replace(/^\.\//, '')}`),
  );
}
