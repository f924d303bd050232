import type { Guard } from './guard.ts';

export const keepCode: Guard = (files) =>
  files.flatMap(({ path, before, after }) => {
    if (!before) return [];
    if (!after) return { file: path, text: `deletes or renames ${path}` };
    return after.size * 3 < before.size ? { file: path, text: `removes most of ${path}` } : [];
  });
