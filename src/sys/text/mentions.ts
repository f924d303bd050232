import { basename, dirname, extname } from 'node:path';

/** Those of `files` that `text`, such as a command's output, names: by their name, or as a module without its extension. */
export function mentionedIn(text: string, files: string[]): string[] {
  const words = new Set(text.match(/[^\s'"`/():,;=<>[\]{}]+/g)?.flatMap((word) => [word, ...word.split('.')]));
  const stem = (file: string): string => basename(file, extname(file));
  const moduleName = (file: string): string =>
    /^(index|__init__|mod)$/.test(stem(file)) ? basename(dirname(file)) : stem(file);
  const byName = files.filter((file) => words.has(basename(file)));
  return byName.length > 0 ? byName : files.filter((file) => words.has(moduleName(file)));
}
