import { globSync } from 'tinyglobby';
import { namesIn, textOf } from '../../sys/files/read.ts';

/** Every preset is matched against the folder before the interview's first screen, so the search is shallow. */
const SEARCH = { deep: 3, followSymbolicLinks: false, expandDirectories: false };
const NOT_THE_PROJECTS = ['**/{node_modules,site-packages,vendor,target,venv}/**'];

export const hasFile = (folder: string, name: RegExp): boolean => namesIn(folder).some((each) => name.test(each));

export const mentions = (root: string, file: string, pattern: RegExp): boolean => pattern.test(textOf(root, file));

/** The files near the top of the project that match, apart from hidden and installed ones. */
export function findFiles(root: string, glob: string): string[] {
  return globSync(glob, { ...SEARCH, cwd: root, ignore: NOT_THE_PROJECTS }).sort();
}
