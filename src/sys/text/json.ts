import { isInteger, parse, stringify } from 'lossless-json';

export type JsonObject = Record<string, unknown>;

const MAYBE_UNSAFE_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;

function exactNumber(text: string): number | bigint {
  const value = Number(text);
  return isInteger(text) && !Number.isSafeInteger(value) ? BigInt(text) : value;
}

/**
 * Like `JSON.parse`, but an integer past 2^53 becomes a bigint. The slower parser is used only if the text may hold
 * one.
 */
export function parseJson(text: string): unknown {
  if (!MAYBE_UNSAFE_INTEGER.test(text)) return JSON.parse(text);
  return parse(text, null, { parseNumber: exactNumber, onDuplicateKey: ({ newValue }) => newValue });
}

/** Like `JSON.stringify`, but writes a bigint as the integer that it is. */
export function toJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? 'null';
  } catch {
    // The slower writer is used only for a value that holds a bigint.
    return stringify(value, null, indent) ?? 'null';
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Follows a dotted path such as `head.ref` or `labels.0.name`. A key that is spelled like the whole path wins. */
export function valueAt(value: unknown, path: string): unknown {
  if (isObject(value) && Object.hasOwn(value, path)) return value[path];
  let current = value;
  for (const key of path.split('.')) {
    if (Array.isArray(current)) current = /^\d+$/.test(key) ? current[Number(key)] : undefined;
    else if (isObject(current) && Object.hasOwn(current, key)) current = current[key];
    else return undefined;
  }
  return current;
}
