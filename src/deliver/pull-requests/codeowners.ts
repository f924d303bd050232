import picomatch from 'picomatch';
import type { Git } from '../../sys/git/git.ts';

/** GitHub uses the first that exists. */
const PLACES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];
const OWNER = /^(@[\w.-]+(\/[\w.-]+)?|[^@\s]+@[^@\s]+)$/;

/** The owners of a path from the top of the repository. */
export type Owners = (path: string) => string[];

/** As in .gitignore, except that `docs/*` does not reach into folders. */
function matcher(pattern: string): (path: string) => boolean {
  const bare = pattern
    .replace(/\/$/, '')
    .replace(/\\?([(){}|+@!])/g, '\\$1')
    .replaceAll('\\ ', ' ');
  const glob = bare.includes('/') ? bare.replace(/^\//, '') : `**/${bare}`;
  const itself = pattern.endsWith('/') ? [] : [glob];
  const within = pattern.endsWith('/*') ? [] : [glob ? `${glob}/**/*` : '**'];
  return picomatch([...itself, ...within], { dot: true });
}

/** The last line that matches wins. GitHub skips a line that it cannot read, as it does one with `!` or `[ ]`. */
export function parseCodeowners(text: string): Owners {
  const rules = text.split(/[\r\n]/).flatMap((line) => {
    const [pattern, ...owners] = line.replace(/(^|\s)#.*/, '').match(/(?:\\ |\S)+/g) ?? [];
    const isValid = pattern && !/^!|\[.*\]|^\\#/.test(pattern) && owners.every((owner) => OWNER.test(owner));
    return isValid ? { matches: matcher(pattern), owners: owners.map((owner) => owner.toLowerCase()).sort() } : [];
  });
  return (path) => rules.findLast(({ matches }) => matches(path))?.owners ?? [];
}

/** Undefined if `commit` has no such file. */
export async function readCodeowners(git: Git, commit: string): Promise<Owners | undefined> {
  for (const place of PLACES) {
    const { stdout, failure } = await git.try('cat-file', 'blob', `${commit}:${place}`);
    if (!failure) return parseCodeowners(stdout);
  }
  return undefined;
}
