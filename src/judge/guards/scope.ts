import { relative, resolve } from 'node:path';
import { diffLines } from 'diff';
import type { Target } from '../../state/target.ts';
import { isObject } from '../../sys/text/json.ts';
import { count } from '../../sys/text/phrases.ts';
import type { Guard } from './guard.ts';

/** The paths that a target may be about: its findings' files, or else its id, the start of that, and its record's own strings. */
export function pathsOf({ id, record, findings }: Target, root: string): string[] {
  if (findings) return findings.flatMap(({ file }) => file ?? []);
  const strings = isObject(record) ? Object.values(record).filter((value) => typeof value === 'string') : [];
  return [id, id.split(':')[0] ?? id, ...strings].map((path) => relative(root, resolve(root, path)));
}

/** Refuses an edit to any file but those that `allowed` keeps. */
export function only(allowed: (paths: string[]) => string[]): Guard {
  return (files) => {
    const permitted = new Set(allowed(files.map(({ path }) => path)));
    return files
      .filter(({ path }) => !permitted.has(path))
      .map(({ path }) => ({ file: path, text: `changes ${path}, which is not among the files that it may change` }));
  };
}

/** Counts the lines added and removed, as `git diff --stat` does. */
export function maxLines(limit: number): Guard {
  return (files) => {
    let left = limit;
    for (const { before, after } of files) {
      const parts = diffLines(before?.text ?? '', after?.text ?? '', { maxEditLength: left });
      left = parts
        ? left - parts.reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0)
        : -1;
      if (left < 0) return [{ text: `adds and removes more than ${count(limit, 'line')}` }];
    }
    return [];
  };
}
