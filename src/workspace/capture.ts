import { basename, dirname, extname } from 'node:path';
import type { Refusal } from '../judge/gates/gate.ts';
import { refusal } from '../judge/gates/gate.ts';
import type { AttemptResult } from '../state/attempt-result.ts';
import { expectedError } from '../sys/errors.ts';
import { isInside } from '../sys/files/relocate.ts';
import { walk } from '../sys/files/walk.ts';
import type { Committer } from '../sys/git/commit.ts';
import { ownEdits } from '../sys/git/own-edits.ts';
import { untrackedPaths } from '../sys/git/repository.ts';
import { stageFiles } from '../sys/git/stage.ts';
import type { FileChange } from '../sys/git/trees.ts';
import { diffTrees } from '../sys/git/trees.ts';
import { oneLine, someOf } from '../sys/text/phrases.ts';
import type { Checkout } from './checkout.ts';
import type { Workspace } from './workspace.ts';

const MAX_IGNORED_FILES = 10_000;

/** What a worker did, as a commit on the one that it started from. */
export interface CapturedChange {
  base: string;
  commit: string;
  files: FileChange[];
}

export interface Capture {
  change: CapturedChange;
  /** Nested repositories and work inside submodules. */
  leftOut: string[];
  /** Why it cannot be offered as it is. */
  problem?: Refusal;
}

export async function captureChange(
  checkout: Checkout,
  committer: Committer,
  message: string,
  signal: AbortSignal,
): Promise<Capture> {
  const { clone } = checkout;
  const git = clone.template.git.with({ signal });
  const isExcluded = (path: string): boolean => checkout.isSetupOutput(path) || checkout.isReport(path);
  const { tree, leftOut } = await stageFiles(clone, isExcluded, signal);
  const own = await ownEdits(clone, tree, signal);
  const base = clone.commit;
  const commit = await committer.draft(git, 'tree' in own ? own.tree : tree, base, message);
  const change = { base, commit, files: await diffTrees(git, base, commit) };
  if ('tree' in own) return { change, leftOut };
  const why = `the worker moved HEAD to other commits, and its edits to ${oneLine(own.conflicts.join(', '), 500)} cannot be told from theirs.`;
  return { change, leftOut, problem: refusal('the worker moved HEAD', why) };
}

/** Why a change cannot be offered at all. One that names its checkout would pass while that is there, and be broken ever after. */
export function problemWith({ problem }: Capture, patch: string, { folder, runner }: Workspace): Refusal | undefined {
  const isNamed = patch.split('\n').some((line) => line.startsWith('+') && line.includes(folder));
  if (problem) return problem;
  if (isNamed) return refusal('names its checkout', 'it holds the path of a temporary checkout. Use a relative path.');
  return runner.secrets.isAddedBy(patch)
    ? refusal('holds a secret', 'it holds the value of a secret from the environment. Read the variable instead.')
    : undefined;
}

/** The files that a worker made and git ignores, relative to the top. */
async function ignoredFiles(checkout: Checkout, { files }: CapturedChange, signal: AbortSignal): Promise<string[]> {
  const changed = new Set(files.map(({ path }) => path));
  const found: string[] = [];
  for (const start of await untrackedPaths(checkout.clone.git(signal))) {
    walk(checkout.move.to, start, (path, stats) => {
      if (found.length >= MAX_IGNORED_FILES || checkout.isSetupOutput(path) || basename(path) === '.git') return false;
      if (!stats.isDirectory() && !changed.has(path)) found.push(path);
      return true;
    });
  }
  return found;
}

/** Those of `files` that `text`, a patch and a gate's output, names: by their name, or as a module without its extension. */
export function mentionedIn(text: string, files: string[]): string[] {
  const words = new Set(text.match(/[^\s'"`/():,;=<>[\]{}]+/g)?.flatMap((word) => [word, ...word.split('.')]));
  const stem = (file: string): string => basename(file, extname(file));
  const moduleName = (file: string): string =>
    /^(index|__init__|mod)$/.test(stem(file)) ? basename(dirname(file)) : stem(file);
  const byName = files.filter((file) => words.has(basename(file)));
  return byName.length > 0 ? byName : files.filter((file) => words.has(moduleName(file)));
}

/** Adds to a failure's reason what the worker made that is no part of its change, if `text` suggests that it is needed. */
export async function withOmissions<Result extends AttemptResult>(
  result: Result,
  text: string,
  checkout: Checkout,
  { change, leftOut }: Capture,
  signal: AbortSignal,
): Promise<Result> {
  if (result.outcome !== 'failed' && result.outcome !== 'finished') return result;
  const found = await ignoredFiles(checkout, change, signal).catch((error: unknown) => {
    // The note is only a hint, so a folder that the worker left unreadable must not end the run.
    if (expectedError(error)) return [];
    throw error;
  });
  const ignored = found.filter((file) => !leftOut.some((folder) => isInside(file, folder)));
  const needed = mentionedIn(text, ignored);
  const list = (paths: string[]): string => oneLine(someOf(paths, 5).join(', '), 500);
  const notes = [
    needed.length > 0 && `It seems to need ${list(needed)}, which git ignores, and so is no part of the change.`,
    leftOut.length > 0 && `Left out, as a repository of its own: ${list(leftOut)}.`,
  ].filter(Boolean);
  return notes.length === 0 ? result : { ...result, reason: [result.reason, ...notes].filter(Boolean).join(' ') };
}
