import picomatch from 'picomatch';

const ANY_DEPTH = '**/';
/** The flag lets a wildcard match a newline in a name. */
const MATCHING = { dot: true, flags: 's' };

/** As in .gitignore: a glob without a slash matches at any depth, and a folder stands for all that is in it. */
function spelledOut(glob: string): string[] {
  // Parentheses are part of a name, as in `app/(auth)/`.
  const bare = glob.replace(/\/$/, '').replace(/\\?([(|)])/g, '\\$1');
  const anchored = bare.includes('/') ? bare.replace(/^\.?\//, '') : ANY_DEPTH + bare;
  // Brackets may be a set of characters, or part of a name, as in `app/[...slug]/`.
  const readings = new Set([anchored, anchored.replace(/\\?([[\]])/g, '\\$1')]);
  return [...readings].flatMap((reading) => [reading, `${reading}/**`]);
}

/** Globs for the libraries. One that starts with `!` is an exception. */
export function expandGlobs(globs: string[]): { patterns: string[]; ignore: string[] } {
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const exceptions = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  return { patterns: wanted.flatMap(spelledOut), ignore: exceptions.flatMap(spelledOut) };
}

/** Any depth includes the folders above the root, which `**` alone would not climb to. */
function matcher(patterns: string[]): (file: string) => boolean {
  const underRoot = picomatch(patterns, MATCHING);
  const anywhere = picomatch(
    patterns.filter((pattern) => pattern.startsWith(ANY_DEPTH)),
    MATCHING,
  );
  return (file) => underRoot(file) || anywhere(file.replace(/^(\.\.\/)+/, ''));
}

/** Those of `files`, which are relative to the root, that match. */
export function matching(files: string[], globs: string[]): string[] {
  const { patterns, ignore } = expandGlobs(globs);
  const [isWanted, isException] = [matcher(patterns), matcher(ignore)];
  return files.filter((file) => isWanted(file) && !isException(file));
}
