import type { Guard } from './guard.ts';

export const noJunk: Guard = (files) =>
  files
    .filter(({ path, before }) => !before && /(^|\/)\.env$|\.pem$/.test(path))
    .map(({ path }) => ({ file: path, text: `adds ${path}, which looks like a secret` }));
