import type { Target } from '../state/target.ts';
import { isObject } from '../sys/text/json.ts';

/** The first word that is not a number, as in `412 src/a.js`, without a `:3:` or `(3,1)` and all that follows. */
const LEADING_PATH = /^(?:\s*\d+\s+)*([^\s:]+?)(?=[\s:]|\(\d|$)/;

/** Whether a target with no findings is about `file`, which is relative to the root. It may leave out folders, as `ls` does, or be absolute. */
export function namesFile({ id, record }: Target, file: string): boolean {
  const strings = isObject(record) ? Object.values(record).filter((value) => typeof value === 'string') : [];
  return [id, id.split(':')[0], LEADING_PATH.exec(id)?.[1], ...strings].some((name = '') =>
    name.startsWith('/') ? name.endsWith(`/${file}`) : `/${file}`.endsWith(`/${name.replace(/^\.\//, '')}`),
  );
}
