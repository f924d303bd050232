import { valueAt } from '../sys/text/json.ts';

/** What an id is made from: the spec's key, and the folder that absolute paths are made relative to. */
export interface Identity {
  key: string[];
  root: string;
}

export function isLineKey(key: string[]): boolean {
  return key.length === 1 && key[0] === 'line';
}

/** A huge or tiny fraction has no one spelling: JavaScript and each jq print it differently. */
function hasOneSpelling(value: number): boolean {
  return value === 0 || (Math.abs(value) >= 0.0001 && Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

/** One value as part of an id. Undefined for what cannot name anything: null, empty text, a list, an object. */
export function idPart(value: unknown, root: string): string | undefined {
  if (typeof value === 'number') return hasOneSpelling(value) ? String(value) : undefined;
  if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string' || value === '') return undefined;
  const isUnderRoot = value.startsWith(root) && value[root.length] === '/' && value.length > root.length + 1;
  return isUnderRoot ? value.slice(root.length + 1) : value;
}

/** The id that a person means, who may give a file by its absolute path. */
export const typedId = (text: string, root: string): string => idPart(text, root) ?? text;

/** Several parts are escaped, so that different ones never join alike. */
export function joinIdParts(parts: string[]): string {
  return (parts.length === 1 ? parts : parts.map((part) => part.replace(/[\\:]/g, '\\$&'))).join(':');
}

/** A record's id, or undefined if it lacks the key. */
export function idOf(record: unknown, { key, root }: Identity): string | undefined {
  if (key.length === 1) return idPart(valueAt(record, key[0] as string), root);
  const parts = key.map((path) => idPart(valueAt(record, path), root));
  return parts.every((part) => part !== undefined) ? joinIdParts(parts) : undefined;
}
