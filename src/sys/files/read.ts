import { readdirSync, readFileSync } from 'node:fs';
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
