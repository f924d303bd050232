import { basename } from 'node:path';
import { expectedError } from '../sys/errors.ts';
import { walk } from '../sys/files/walk.ts';
import { mentionedIn } from '../sys/text/mentions.ts';
import { oneLine, someOf } from '../sys/text/phrases.ts';
import type { Capture } from './capture.ts';
import type { Checkout } from './checkout.ts';

const MAX_IGNORED_FILES = 10_000;

/** What a worker made that is no part of its change. Paths are relative to the top. */
export interface Omissions {
  /** Files that git ignores. */
  ignored: string[];
  /** Nested repositories, and work inside submodules. */
  repositories: string[];
}

export function omissionsIn(checkout: Checkout, { change, leftOut, untracked }: Capture): Omissions {
  const changed = new Set(change.files.map(({ path }) => path));
  const ignored: string[] = [];
  const isPassedOver = (path: string): boolean =>
    ignored.length >= MAX_IGNORED_FILES ||
    checkout.isSetupOutput(path) ||
    basename(path) === '.git' ||
    leftOut.includes(path);
  try {
    for (const start of untracked) {
      walk(checkout.move.to, start, (path, stats) => {
        if (isPassedOver(path)) return false;
        if (!stats.isDirectory() && !changed.has(path)) ignored.push(path);
        return true;
      });
    }
  } catch (error) {
    // They serve only for a hint, so a folder that the worker left unreadable must not end the run.
    if (!expectedError(error)) throw error;
  }
  return { ignored, repositories: leftOut };
}

/** `reason`, followed by what was left out of a change, if `text` suggests that it is needed. */
export function withOmissions(
  reason: string | undefined,
  text: string,
  { ignored, repositories }: Omissions,
): string | undefined {
  const needed = mentionedIn(text, ignored);
  const list = (paths: string[]): string => oneLine(someOf(paths, 5).join(', '), 500);
  const sentences = [
    reason,
    needed.length > 0 && `It seems to need ${list(needed)}, which git ignores, and so is no part of the change.`,
    repositories.length > 0 && `Left out, as a repository of its own: ${list(repositories)}.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
