import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessGone } from './deletable.ts';

export const namesIn = (folder: string): string[] => unlessGone(() => readdirSync(folder).sort()) ?? [];

/** Undefined for a file that is missing or was cut short. */
export function readJsonFile<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Value;
  } catch {
    return undefined;
  }
}

/** The text of a file under `root`. Empty if it cannot be read. */
export function textOf(root: string, file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(join(root, file)));
  } catch {
    return '';
  }
}
