import { isObject } from '../text/json.ts';

/** A folder, and the copy that takes its place. */
export interface Move {
  from: string;
  to: string;
}

export const isInside = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

/** `text` with every path that led into `from` leading into `to`. */
export function relocateText(text: string, { from, to }: Move): string {
  if (!text.includes(from)) return text;
  const folder = new RegExp(`(?<![\\w.-])${from.replace(/[^\w/]/g, '\\$&')}(?![\\w.-])`, 'g');
  return text.replace(folder, () => to);
}

/** The same for every string in a JSON value. */
export function relocateValue(value: unknown, move: Move): unknown {
  if (typeof value === 'string') return relocateText(value, move);
  if (Array.isArray(value)) return value.map((item) => relocateValue(item, move));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, relocateValue(inner, move)]))
    : value;
}
