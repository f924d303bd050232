import type { FileVersion, Guard } from './guard.ts';

const ASSERTION = /\b(assert\w*|expect)\b/g;

export const isTestFile = (path: string): boolean =>
  /(^|\/)(tests?|__tests__|spec)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]*$/.test(path);

const countIn = (version?: FileVersion): number => version?.text.match(ASSERTION)?.length ?? 0;

export const keepTests: Guard = (files) =>
  files
    .filter(({ path, before, after }) => isTestFile(path) && countIn(after) < countIn(before))
    .map(({ path }) => ({ file: path, text: `removes assertions from ${path}` }));
