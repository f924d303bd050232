import { constants, cpSync, lstatSync, mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { workspace } from '../exec/workspace.ts';
import { namesFrom, tryGit } from '../git/repository.ts';
import type { Worker } from '../workers/worker.ts';
import { relocate } from './relocate.ts';

/** The project as it stands, uncommitted work included, without what git ignores. The repository is not touched. */
async function copyProject(root: string): Promise<string> {
  const copy = mkdtempSync(join(workspace().folder, 'copy-'));
  const { stdout, failure } = await tryGit(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const names = failure ? readdirSync(root).filter((name) => name !== '.loop') : namesFrom(stdout);
  const isCopyable = (path: string): boolean => {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    return entry !== undefined && !entry.isFIFO() && !entry.isSocket() && !copy.startsWith(`${path}/`);
  };
  for (const name of names.filter((each) => isCopyable(join(root, each)))) {
    cpSync(join(root, name), join(copy, name), {
      recursive: true,
      verbatimSymlinks: true,
      filter: isCopyable,
      mode: constants.COPYFILE_FICLONE,
    });
  }
  return copy;
}

/** For diagnosis: a read-only agent still gets only a copy, which goes when the process ends. */
export function inThrowawayCopy(inner: Worker): Worker {
  let copy: Promise<string> | undefined;
  return {
    ...inner,
    async work(attempt) {
      copy ??= copyProject(attempt.cwd);
      return inner.work(relocate(attempt, await copy));
    },
  };
}
