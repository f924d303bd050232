import { lstatSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type NamedViolation, violationsOf } from '../../judge/guards/built-in.ts';
import { loadChangedFiles } from '../../judge/guards/changed-files.ts';
import type { Loop } from '../../spec/loop.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import type { Git } from '../../sys/git/git.ts';
import { openRepository } from '../../sys/git/repository.ts';
import { parseRawDiff } from '../../sys/git/trees.ts';

/** What the guards have against the working tree's `changed` files. These are staged apart, so the repository gains nothing. */
export async function previewGuards(project: Git, { root, spec }: Loop, changed: string[]): Promise<NamedViolation[]> {
  const { top, commonFolder } = await openRepository(project, 'check --changes');
  const { temp } = project.runner;
  const git = project.with({
    cwd: top,
    settings: ['core.splitIndex=false'],
    env: {
      GIT_INDEX_FILE: temp.newPath('index-'),
      GIT_OBJECT_DIRECTORY: temp.newFolder('objects-'),
      // In quotes, since a colon would separate two folders.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(commonFolder, 'objects')),
    },
  });
  // A changed folder is a submodule or a nested repository, which is no part of a change.
  const paths = changed
    .map((file) => resolve(root, file))
    .filter((path) => !unlessGone(() => lstatSync(path))?.isDirectory());
  await git.run('read-tree', 'HEAD');
  await git.feed(
    paths.map((path) => relative(top, path)),
    'update-index',
    '--add',
    '--remove',
    '--replace',
    '-z',
    '--stdin',
  );
  const changes = parseRawDiff(await git.names('diff-index', '-z', '--cached', '--raw', '--no-renames', 'HEAD'));
  const files = await loadChangedFiles(git, changes, (path) => relative(root, join(top, path)));
  return violationsOf(spec.runtime.guards ?? [], files);
}
