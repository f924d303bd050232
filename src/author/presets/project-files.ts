import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { namesIn } from '../../sys/files/read.ts';

/** Every preset is matched against the folder before the interview's first screen, so the search is shallow. */
const SEARCH = { deep: 3, followSymbolicLinks: false, expandDirectories: false };
const NOT_THE_PROJECTS = ['**/{node_modules,site-packages,vendor,target,venv}/**'];

export const hasFile = (folder: string, name: RegExp): boolean => namesIn(folder).some((each) => name.test(each));

/** Empty if the file cannot be read. */
export function textOf(root: string, file: string): string {
  try {
    return readFileSync(join(root, file), 'utf8').replace(/^\uFEFF/, '');
  } catch {
    return '';
  }
}

export const mentions = (root: string, file: string, pattern: RegExp): boolean => pattern.test(textOf(root, file));

/** The files near the top of the project that match, apart from hidden and installed ones. */
export function findFiles(root: string, glob: string): string[] {
  return globSync(glob, { ...SEARCH, cwd: root, ignore: NOT_THE_PROJECTS }).sort();
}
