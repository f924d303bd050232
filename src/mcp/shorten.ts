import { isObject, type JsonObject } from '../sys/text/json.ts';

/** About 6,000 tokens. */
export const MAX_REPLY_LENGTH = 24_000;

/** Tried in order, until a reply fits. `items` is for a list, and `characters` for a text. */
const LIMITS = [
  { items: 100, characters: 16_000 },
  { items: 50, characters: 8000 },
  { items: 20, characters: 8000 },
  { items: 20, characters: 2000 },
  { items: 10, characters: 1000 },
  { items: 5, characters: 500 },
  { items: 1, characters: 200 },
];

function within(report: object, { items, characters }: (typeof LIMITS)[number]): JsonObject {
  const leftOut: Record<string, number> = {};
  const cut = <Value extends string | unknown[]>(value: Value, most: number, path: string): Value => {
    if (value.length > most) leftOut[path] = (leftOut[path] ?? 0) + value.length - most;
    return value.slice(0, most) as Value;
  };
  const visit = (value: unknown, path: string): unknown => {
    if (typeof value === 'bigint') return String(value);
    // Half of a surrogate pair is not text.
    if (typeof value === 'string') return cut(value, characters, path).replace(/[\uD800-\uDBFF]$/, '');
    if (Array.isArray(value)) return cut(value, items, path).map((item) => visit(item, `${path}[]`));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, visit(each, path ? `${path}.${key}` : key)]),
    );
  };
  const shortened = visit(report, '') as JsonObject;
  if (Object.keys(leftOut).length === 0) return shortened;
  // A report has a `left_out` of its own.
  return { ...shortened, left_out: { ...(shortened.left_out as JsonObject), ...leftOut } };
}

/** The report with its lists and texts cut until it fits, and `left_out` to say how much of each is missing. */
export function shorten(report: object): JsonObject | undefined {
  for (const limits of LIMITS) {
    const shortened = within(report, limits);
    if (JSON.stringify(shortened).length <= MAX_REPLY_LENGTH) return shortened;
  }
  return undefined;
}
