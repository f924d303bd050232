import type { Attempt } from '../journal/attempt.ts';
import { isObject } from '../text/json.ts';

/** The same attempt in a copy of the project, with every path that led into the project leading into the copy. */
export function relocate(attempt: Attempt, root: string): Attempt {
  const oldRoot = new RegExp(`(?<![\\w.-])${attempt.cwd.replace(/[^\w/]/g, '\\$&')}(?![\\w.-])`, 'g');
  const moveText = (text: string): string => text.replace(oldRoot, () => root);
  const move = (value: unknown): unknown => {
    if (typeof value === 'string') return moveText(value);
    if (Array.isArray(value)) return value.map(move);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, move(inner)]))
      : value;
  };
  const target = { id: attempt.target.id, record: move(attempt.target.record) };
  return { ...attempt, cwd: root, target, evidence: moveText(attempt.evidence) };
}
