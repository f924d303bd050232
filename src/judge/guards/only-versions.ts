import { basename } from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject } from '../../sys/text/json.ts';
import type { FileVersion, Guard } from './guard.ts';

/** A path, a URL, a git repository or an alias, in the place of a range of versions. */
const isSource = (range: unknown): boolean => typeof range === 'string' && /[:/]|^\./.test(range);

/** The overrides, at any depth, that name a source. */
function sourcesIn(overrides: unknown, path: string[] = []): string[] {
  if (!isObject(overrides)) return isSource(overrides) ? [JSON.stringify([...path, overrides])] : [];
  return Object.entries(overrides).flatMap(([name, value]) => sourcesIn(value, [...path, name]));
}

function withoutRanges(dependencies: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(dependencies).map(([name, range]) => [name, isSource(range) && range]));
}

/** All that a package.json says but its ranges of versions. Undefined if it is missing or not valid. */
function shapeOf(version: FileVersion | undefined): JsonObject | undefined {
  let manifest: unknown;
  try {
    manifest = JSON.parse(version?.text.trim() ?? '');
  } catch {
    return undefined;
  }
  if (!isObject(manifest)) return undefined;
  const fields = Object.entries(manifest).map(([key, value]) =>
    /dependencies$/i.test(key) && isObject(value) ? [key, withoutRanges(value)] : [key, value],
  );
  return { ...Object.fromEntries(fields), overrides: sourcesIn(manifest.overrides).sort() };
}

/** A dependency that is dropped, or taken from a path or a URL, leaves an audit without being fixed. */
export const onlyVersions: Guard = (files) =>
  files
    .filter(({ path }) => basename(path) === 'package.json')
    .flatMap(({ path, before, after }) => {
      const [old, now] = [shapeOf(before), shapeOf(after)];
      if (!old || !now) return { file: path, text: `adds, deletes or breaks ${path}` };
      const changed = Object.keys({ ...old, ...now }).filter((key) => !isDeepStrictEqual(old[key], now[key]));
      return changed.length > 0
        ? { file: path, text: `changes more than versions in ${path}: ${changed.join(', ')}` }
        : [];
    });
