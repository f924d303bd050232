import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeTree } from '../files/remove.ts';
import type { Git } from './git.ts';

/** How one path differs between two trees. */
export interface FileChange {
  /** Relative to the top of the repository. */
  path: string;
  /** A, D, M or T, as git spells it. */
  status: string;
  modeBefore: string;
  mode: string;
  idBefore: string;
  id: string;
}

export type Merge = { tree: string } | { conflicts: string[] };

/** Reads the output of `--raw -z`. */
export function parseRawDiff(fields: string[]): FileChange[] {
  const changes: FileChange[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [modeBefore = '', mode = '', idBefore = '', id = '', status = ''] = (fields[at] as string)
      .slice(1)
      .split(' ');
    changes.push({ path: fields[at + 1] as string, status, modeBefore, mode, idBefore, id });
  }
  return changes;
}

export async function diffTrees(git: Git, from: string, to: string): Promise<FileChange[]> {
  return parseRawDiff(
    await git.names('diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none', from, to),
  );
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
  const folder = git.runner.temp.newFolder('index-');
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
export function treeWith(git: Git, base: string, changes: Pick<FileChange, 'mode' | 'id' | 'path'>[]): Promise<string> {
  return withIndex(git, async (indexed) => {
    await indexed.run('read-tree', base);
    await setEntries(indexed, changes);
    return indexed.run('write-tree');
  });
}

/** The tree of `base` with a patch file applied. Undefined if it does not apply. */
export function treeWithPatch(git: Git, base: string, patch: string): Promise<string | undefined> {
  return withIndex(git, async (indexed) => {
    await indexed.run('read-tree', base);
    const applies = await indexed.succeeds('apply', '--cached', '--whitespace=nowarn', patch);
    return applies ? indexed.run('write-tree') : undefined;
  });
}

/** Those of `files` that lie in a folder with the name of one of `others`. */
function filesUnder(files: FileChange[], others: FileChange[]): FileChange[] {
  const taken = new Set(others.flatMap(({ path, status }) => (status === 'D' ? [] : path)));
  const isUnder = (path: string): boolean => path.includes('/') && (taken.has(dirname(path)) || isUnder(dirname(path)));
  return files.filter(({ path, status }) => status !== 'D' && isUnder(path));
}

/** Sorts their changes by how they meet ours. Those that we made too are in no list. */
export function compareChanges(
  ours: FileChange[],
  theirs: FileChange[],
): { separate: FileChange[]; editedByBoth: string[]; conflicts: string[] } {
  const oursAt = new Map(ours.map((change) => [change.path, change]));
  const separate: FileChange[] = [];
  const editedByBoth: string[] = [];
  const conflicts = [...filesUnder(ours, theirs), ...filesUnder(theirs, ours)].map(({ path }) => path);
  for (const change of theirs) {
    const our = oursAt.get(change.path);
    if (!our) separate.push(change);
    else if (our.id === change.id && our.mode === change.mode) continue;
    else if (our.status === 'M' && change.status === 'M') editedByBoth.push(change.path);
    else conflicts.push(change.path);
  }
  return { separate, editedByBoth, conflicts: [...new Set(conflicts)] };
}

/** Makes the change from `base` to `theirs` on top of `ours`. It needs no checkout, and no git as new as `merge-tree`'s. */
export function mergeTrees(git: Git, base: string, ours: string, theirs: string): Promise<Merge> {
  return withIndex(git, async (indexed, folder) => {
    await indexed.run('read-tree', '-i', '-m', '--aggressive', base, ours, theirs);
    const written = await indexed.try('write-tree');
    if (!written.failure) return { tree: written.stdout };

    // Git leaves unmerged a file that both sides changed, and also one that either turned into a folder or back.
    const { separate, editedByBoth, conflicts } = compareChanges(
      ...(await Promise.all([diffTrees(git, base, ours), diffTrees(git, base, theirs)])),
    );
    if (conflicts.length > 0) return { conflicts };
    await indexed.run('read-tree', ours);
    await setEntries(indexed, separate);
    if (editedByBoth.length > 0) {
      await writePatch(indexed, base, theirs, join(folder, 'patch'), editedByBoth);
      if (!(await indexed.succeeds('apply', '--cached', '--3way', '--whitespace=nowarn', 'patch')))
        return { conflicts: editedByBoth };
    }
    return { tree: await indexed.run('write-tree') };
  });
}

/** The tree of `base` with patch files applied, by a three-way merge where it has moved on. Undefined if one does not apply. */
export function treeWithPatches(git: Git, base: string, patches: string[]): Promise<string | undefined> {
  return withIndex(git, async (indexed) => {
    await indexed.run('read-tree', base);
    for (const patch of patches)
      if (!(await indexed.succeeds('apply', '--cached', '--3way', '--whitespace=nowarn', patch))) return undefined;
    return indexed.run('write-tree');
  });
}
