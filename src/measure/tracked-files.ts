import { createHash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { LoopError } from '../sys/errors.ts';
import { Git } from '../sys/git/git.ts';
import { count, oneLine, someOf } from '../sys/text/phrases.ts';

const SHOWN_FILES = 5;

function fingerprint(path: string): string {
  try {
    const stats = lstatSync(path);
    return stats.isFile() ? createHash('sha256').update(readFileSync(path)).digest('hex') : `${stats.mode}`;
  } catch {
    return 'unreadable';
  }
}

/** The tracked files that differ from the index, with their fingerprints. Undefined outside a repository. */
async function modifiedFiles(runner: CommandRunner, root: string): Promise<Map<string, string> | undefined> {
  const { stdout, failure } = await new Git(runner, { cwd: root }).try('ls-files', '-z', '--modified', '--', ':/');
  if (failure) return undefined;
  const files = stdout.split('\0').filter(Boolean);
  return new Map(files.map((file) => [file, fingerprint(join(root, file))]));
}

function warningAbout(files: string[]): string {
  const names = someOf(
    files.map((file) => oneLine(file)),
    SHOWN_FILES,
  );
  return `${count(files.length, 'tracked file')} changed while discovery ran: ${names.join(', ')}. A discovery must only read, so turn off its tool's fixing, as with ruff's --no-fix. "git diff" shows the changes.`;
}

/** Runs a discovery in `root`, and warns if tracked files changed meanwhile, even if it fails. Nothing is put back. */
export async function watchTrackedFiles<Result>(
  runner: CommandRunner,
  root: string,
  warn: (message: string) => void,
  discovery: () => Promise<Result>,
): Promise<Result> {
  const before = await modifiedFiles(runner, root);
  if (!before) return discovery();
  try {
    return await discovery();
  } finally {
    const after = (await modifiedFiles(runner, root)) ?? before;
    const files = new Set([...before.keys(), ...after.keys()]);
    const changed = [...files].filter((file) => before.get(file) !== after.get(file));
    if (changed.length > 0) warn(warningAbout(changed.sort()));
  }
}

/** The same, for a discovery whose list would be believed: one that changes tracked files fails. */
export function refusingWrites<Result>(
  runner: CommandRunner,
  root: string,
  discovery: () => Promise<Result>,
): Promise<Result> {
  const fail = (message: string): never => {
    throw new LoopError(`Discovery failed: ${message}`);
  };
  return watchTrackedFiles(runner, root, fail, discovery);
}
