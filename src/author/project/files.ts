import { posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { namesIn, textOf } from '../../sys/files/read.ts';

/** Every preset is matched against the folder before the interview's first screen, so the search is shallow. */
const DEPTH = 3;
const SEARCH = { followSymbolicLinks: false, expandDirectories: false };
const NOT_THE_PROJECTS = ['**/{node_modules,site-packages,vendor,target,venv}/**'];

export const hasFile = (folder: string, name: RegExp): boolean => namesIn(folder).some((each) => name.test(each));

export const mentions = (root: string, file: string, pattern: RegExp): boolean => pattern.test(textOf(root, file));

/** The files near the top of the project that match, apart from hidden and installed ones. */
export function findFiles(root: string, glob: string, deep = DEPTH): string[] {
  return globSync(glob, { ...SEARCH, deep, cwd: root, ignore: NOT_THE_PROJECTS }).sort();
}

const SAMPLES = /(?:^|\/)(?:examples?|fixtures|__fixtures__|testdata|templates?|third_party)\//;

/** The folders that have a manifest such as go.mod, apart from those of samples. */
export function foldersWith(root: string, manifest: string): string[] {
  return findFiles(root, `**/${manifest}`)
    .filter((file) => !SAMPLES.test(file))
    .map(posix.dirname)
    .sort();
}
