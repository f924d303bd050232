import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { LoopError, messageOf } from '../../sys/errors.ts';
import type { ProgramOptions } from '../../sys/processes/program.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import { statePaths } from './state-paths.ts';

const SQLITE_HEADER = Buffer.from('SQLite format 3');

function isDatabase(path: string): boolean {
  const header = Buffer.alloc(SQLITE_HEADER.length);
  const file = openSync(path, 'r');
  readSync(file, header);
  closeSync(file);
  return header.equals(SQLITE_HEADER);
}

/** Replaces a byte copy of a database, which may be torn or lack the rows still in its WAL, with a backup. */
async function backUp(runner: CommandRunner, live: string, copy: string, options: ProgramOptions): Promise<void> {
  // A writable connection would fold a log into the live file. A read-only one would leave a new, empty log behind.
  const mode = existsSync(`${live}-wal`) || existsSync(`${live}-journal`) ? '-readonly' : '-batch';
  await runner.program(
    'sqlite3',
    ['-init', '/dev/null', '-bail', mode, live, '.timeout 5000', '.backup backup.db'],
    options,
  );
  for (const suffix of ['-wal', '-shm', '-journal']) rmSync(copy + suffix, { force: true });
  renameSync(join(options.cwd, 'backup.db'), copy);
}

/** Recreates `folder`, with real copies of `mutable_state` at the same relative paths. Its parent is scratch space. */
export async function copyState(
  runner: CommandRunner,
  { spec, root }: Loop,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  const options = { cwd: dirname(folder), timeoutMs: spec.runtime.timeout, signal };
  const paths = statePaths(spec);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  try {
    for (const path of paths) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      // Some Node releases keep nested links in spite of fs.cp's `dereference`, and a link leads back to live state.
      await runner.program('cp', ['-RL', join(root, path), join(folder, path)], options);
      await runner.program('chmod', ['-R', 'u+w', join(folder, path)], options);
    }
    const databases = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter(isDatabase);
    for (const copy of databases) await backUp(runner, realpathSync(join(root, relative(folder, copy))), copy, options);
  } catch (error) {
    signal?.throwIfAborted();
    const cause = indent(printable(messageOf(error)));
    throw new LoopError(`Could not copy runtime.mutable_state, so no probe was run.\n${cause}`);
  }
}
