// A worker may delete the state folder at any moment, as `git clean` does, so no look at it holds until the next call.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../errors.ts';

const TRIES = 100;

/** Makes the folder of `path` and calls `write`, again if the folder goes between the two. */
export function writeInFolder<Result>(path: string, write: () => Result): Result {
  for (let tries = 1; ; tries++) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      return write();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT' || tries === TRIES) throw error;
    }
  }
}

/** Undefined if what `read` reads is not there. */
export function unlessGone<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
