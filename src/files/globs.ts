import picomatch from 'picomatch';

/** As in .gitignore: a glob without a slash matches at any depth, and a folder stands for all that is in it. */
function spelledOut(glob: string): string[] {
  const bare = glob.replace(/\/$/, '');
  const anchored = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
  return [anchored, `${anchored}/**`];
}

/** Globs for the libraries. One that starts with `!` is an exception. */
export function expandGlobs(globs: string[]): { patterns: string[]; ignore: string[] } {
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const exceptions = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  return { patterns: wanted.flatMap(spelledOut), ignore: exceptions.flatMap(spelledOut) };
}

/** Those of `files`, which are relative to the root, that match. */
export function matching(files: string[], globs: string[]): string[] {
  const { patterns, ignore } = expandGlobs(globs);
  const isMatch = picomatch(patterns, { dot: true, ignore });
  return files.filter((file) => isMatch(file));
}
