import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { LoopError, messageOf } from '../../sys/errors.ts';
import { removeTree } from '../../sys/files/remove.ts';
import { walk } from '../../sys/files/walk.ts';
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

/** Clears the place for `path` in a copy of the project. A link on the way there would lead back to live state. */
function makeRoom(copy: string, path: string): void {
  let folder = copy;
  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) {
      const target = realpathSync(folder);
      unlinkSync(folder);
      mkdirSync(folder);
      for (const entry of readdirSync(target)) symlinkSync(join(target, entry), join(folder, entry));
    }
    mkdirSync(folder, { recursive: true });
  }
  removeTree(join(copy, path));
}

/** Puts new, real copies of `mutable_state` into `folder`, which is the root in a copy of the project. */
export async function copyState(
  runner: CommandRunner,
  { spec, root }: Loop,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  const options = { cwd: runner.temp.folder, timeoutMs: spec.runtime.timeout, signal };
  try {
    for (const path of statePaths(spec)) {
      makeRoom(folder, path);
      // Some Node releases keep nested links in spite of fs.cp's `dereference`, and a link leads back to live state.
      await runner.program('cp', ['-RL', join(root, path), join(folder, path)], options);
      await runner.program('chmod', ['-R', 'u+w', join(folder, path)], options);
      const databases: string[] = [];
      walk(
        folder,
        path,
        (each, stats) => void (stats.isFile() && isDatabase(join(folder, each)) && databases.push(each)),
      );
      for (const each of databases) await backUp(runner, realpathSync(join(root, each)), join(folder, each), options);
    }
  } catch (error) {
    signal?.throwIfAborted();
    const cause = indent(printable(messageOf(error)));
    throw new LoopError(`Could not copy runtime.mutable_state, so no probe was run.\n${cause}`);
  }
}
