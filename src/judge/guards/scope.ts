import { diffLines } from 'diff';
import { sumOf } from '../../sys/sum.ts';
import { count } from '../../sys/text/phrases.ts';
import type { Guard } from './guard.ts';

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
      left = parts ? left - sumOf(parts, ({ added, removed, count }) => (added || removed ? count : 0)) : -1;
      if (left < 0) return [{ text: `adds and removes more than ${count(limit, 'line')}` }];
    }
    return [];
  };
}
