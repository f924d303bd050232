import { constants, cpSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../../sys/git/git.ts';
import type { Attempt } from '../attempt.ts';
import type { Isolation } from './isolation.ts';
import { attemptIn } from './relocate.ts';

/** The project as it stands, uncommitted work included, without what git ignores. The repository is not touched. */
async function copyProject({ runner, cwd: root, signal }: Attempt): Promise<string> {
  const copy = runner.temp.newFolder('copy-');
  const { stdout, failure } = await new Git(runner, { cwd: root, signal }).try(
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  );
  const names = failure ? readdirSync(root).filter((name) => name !== '.loop') : stdout.split('\0').filter(Boolean);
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

/** For diagnosis: a read-only agent still gets only a copy, which goes when the run ends. */
export function inThrowawayCopy(): Isolation {
  let copy: Promise<string> | undefined;
  return {
    async work(worker, attempt) {
      copy ??= copyProject(attempt);
      return { kind: 'acted', result: await worker.work(attemptIn(await copy, attempt)) };
    },
  };
}
