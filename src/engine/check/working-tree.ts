import { lstatSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { unlessGone } from '../../sys/files/deletable.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** The tree of `base` with the project's `changed` files as they stand. They are staged apart, so the project gains nothing. */
export async function workingTree(
  { template, repository: { top }, runner, current }: Workspace,
  changed: string[],
  base: string,
  signal: AbortSignal,
): Promise<string> {
  const env = { GIT_WORK_TREE: top, GIT_INDEX_FILE: runner.temp.newPath('index-') };
  const staging = template.git.with({ signal, cwd: top, env });
  // A changed folder is a submodule or a nested repository, which is no part of a change.
  const paths = changed
    .map((file) => resolve(current.loop.root, file))
    .filter((path) => !unlessGone(() => lstatSync(path))?.isDirectory())
    .map((path) => relative(top, path));
  await staging.run('read-tree', base);
  await staging.feed(paths, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin');
  return staging.run('write-tree');
}
