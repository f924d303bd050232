import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeTree } from '../files/remove.ts';
import { type Git, GitError } from './git.ts';

/** How one path differs between two trees. */
export interface FileChange {
  /** Relative to the top of the repository. */
  path: string;
  /** A, D, M or T, as git spells it. */
  status: string;
  modeBefore: string;
  mode: string;
  id: string;
}

export type Merge = { tree: string } | { conflicts: string[] };

/** Reads the output of `--raw -z`. */
export function parseRawDiff(fields: string[]): FileChange[] {
  const changes: FileChange[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [modeBefore = '', mode = '', , id = '', status = ''] = (fields[at] as string).slice(1).split(' ');
    changes.push({ path: fields[at + 1] as string, status, modeBefore, mode, id });
  }
  return changes;
}

export async function diffTrees(git: Git, from: string, to: string): Promise<FileChange[]> {
  return parseRawDiff(
    await git.names('diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none', from, to),
  );
}

export async function renamesBetween(git: Git, from: string, to: string): Promise<[before: string, after: string][]> {
  const fields = await git.names(
    'diff-tree',
    '-r',
    '-z',
    '--name-status',
    '--find-renames',
    '--diff-filter=R',
    from,
    to,
  );
  return fields.flatMap((_, at) => (at % 3 === 0 ? [[fields[at + 1], fields[at + 2]] as [string, string]] : []));
}

export async function writePatch(
  git: Git,
  from: string,
  to: string,
  file: string,
  paths: string[] = [],
): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  await git.run(
    '--literal-pathspecs',
    'diff-tree',
    '-p',
    '--binary',
    '--full-index',
    `--output=${file}`,
    from,
    to,
    '--',
    ...paths,
  );
}

async function withIndex<Result>(git: Git, use: (git: Git, folder: string) => Promise<Result>): Promise<Result> {
  const folder = git.runner.workspace.newFolder('index-');
  const env = { GIT_INDEX_FILE: join(folder, 'index'), GIT_WORK_TREE: folder };
  return use(git.with({ cwd: folder, env }), folder).finally(() => removeTree(folder));
}

const setEntries = (git: Git, entries: Pick<FileChange, 'mode' | 'id' | 'path'>[]): Promise<void> =>
  git.feed(
    entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`),
    'update-index',
    '-z',
    '--index-info',
  );

/** The tree of `base` with only these changes made. */
export function treeWith(git: Git, base: string, changes: FileChange[]): Promise<string> {
  return withIndex(git, async (indexed) => {
    await indexed.run('read-tree', base);
    await setEntries(indexed, changes);
    return indexed.run('write-tree');
  });
}

async function unmergedEntries(git: Git): Promise<{ mode: string; id: string; stage: string; path: string }[]> {
  return (await git.names('ls-files', '-z', '--unmerged')).map((entry) => {
    const [, mode = '', id = '', stage = '', path = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    return { mode, id, stage, path };
  });
}

/** Makes the change from `base` to `theirs` on top of `ours`. It needs no checkout, and no git as new as `merge-tree`'s. */
export function mergeTrees(git: Git, base: string, ours: string, theirs: string): Promise<Merge> {
  return withIndex(git, async (indexed, folder) => {
    await indexed.run('read-tree', '-i', '-m', '--aggressive', base, ours, theirs);
    const written = await indexed.try('write-tree');
    if (!written.failure) return { tree: written.stdout };

    // Both sides changed these files, so they are merged line by line.
    const entries = await unmergedEntries(indexed);
    const paths = [...new Set(entries.map(({ path }) => path))];
    if (paths.length === 0) throw new GitError(written.failure);
    if (entries.length < 3 * paths.length) return { conflicts: paths };
    await setEntries(
      indexed,
      entries.filter(({ stage }) => stage === '2'),
    );
    await writePatch(indexed, base, theirs, join(folder, 'patch'), paths);
    const applies = await indexed.succeeds('apply', '--cached', '--3way', '--whitespace=nowarn', 'patch');
    return applies ? { tree: await indexed.run('write-tree') } : { conflicts: paths };
  });
}
