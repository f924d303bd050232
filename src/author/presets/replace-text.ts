import { isObject } from '../../sys/text/json.ts';

/** A copy of `value` in whose strings, at any depth, `to` stands for `from`. */
export function replaceText<Value>(value: Value, from: string, to: string): Value {
  if (typeof value === 'string') return value.replaceAll(from, () => to) as Value;
  if (Array.isArray(value)) return value.map((item) => replaceText(item, from, to)) as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaceText(item, from, to)])) as Value;
}
