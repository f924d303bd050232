import { isObject, type JsonObject, valueAt } from '../../sys/text/json.ts';

// A CLI's events change between versions, so a field that is missing or of another type reads as empty.

export function textAt(event: unknown, path: string): string {
  const value = valueAt(event, path);
  return typeof value === 'string' ? value : '';
}

/** The sum of the numbers at `paths`. */
export function numberAt(event: unknown, ...paths: string[]): number {
  return paths.map((path) => valueAt(event, path)).reduce<number>((sum, n) => sum + (typeof n === 'number' ? n : 0), 0);
}

export function objectsAt(event: unknown, path: string): JsonObject[] {
  const value = valueAt(event, path);
  return Array.isArray(value) ? value.filter(isObject) : [];
}

const SUMMARY_FIELDS = ['command', 'pattern', 'file_path', 'filePath', 'path', 'url', 'query', 'description'];

/** The most informative field of a tool's input, for the log. */
export function summarizeInput(input: unknown): string {
  return typeof input === 'string' ? input : (SUMMARY_FIELDS.map((key) => textAt(input, key)).find(Boolean) ?? '');
}

export function objectIn(line: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
