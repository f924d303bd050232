import { closeSync, openSync, readSync } from 'node:fs';
import { extname, join } from 'node:path';
import { findFiles } from './files.ts';

/** The shells that ShellCheck knows. */
const SHEBANG = /^#!.*[/ ](?:ba|da|k)?sh(?!\S)/;

function hasShebang(path: string): boolean {
  const start = Buffer.alloc(128);
  try {
    const file = openSync(path, 'r');
    const length = readSync(file, start);
    closeSync(file);
    return SHEBANG.test(start.toString('utf8', 0, length));
  } catch {
    return false;
  }
}

/** The scripts that only their first line gives away. */
export function scriptsWithoutExtension(root: string): string[] {
  return findFiles(root, '**').filter((file) => !extname(file) && hasShebang(join(root, file)));
}

/** The drivers of other loops do not count. */
export function hasShellScripts(root: string): boolean {
  return findFiles(root, '**/*.{sh,bash}').some((file) => !file.startsWith('loops/'));
}
