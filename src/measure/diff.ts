import type { Git } from '../sys/git/git.ts';
import type { Rename } from './moved-ids.ts';

/** `removed` lines from line `from` on became `added` lines from line `to` on. */
export interface Hunk {
  from: number;
  removed: number;
  to: number;
  added: number;
}

/** The edits between two measurements. Paths are relative to the root. */
export interface Diff {
  renames: Rename[];
  /** Every file that was touched, a renamed one by both its names. */
  files: Map<string, Hunk[]>;
  added: string[];
  /** What was edited in each file, as git prints it, with no context. */
  patches: Map<string, string>;
}

/** The first and the last line on which a line may be after `hunks`. An edited line may be any that replaced it. */
export function linesAfter(line: number, hunks: Hunk[]): [first: number, last: number] {
  const hunk = hunks.findLast(({ from }) => from <= line);
  if (!hunk) return [line, line];
  const past = line - (hunk.from + hunk.removed);
  return past < 0 ? [hunk.to, hunk.to + hunk.added - 1] : [hunk.to + hunk.added + past, hunk.to + hunk.added + past];
}

/** Whether a line was changed, or has a new one beside it. */
export const isEdited = (line: number, hunks: Hunk[]): boolean =>
  hunks.some(({ from, removed }) =>
    removed === 0 ? from === line || from === line + 1 : from <= line && line < from + removed,
  );

function hunksIn(patch: string): Hunk[] {
  // Git numbers an empty range by the line before it.
  const start = (line = '', length = '1'): number => Number(line) + Number(length === '0');
  return [...patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map(([, from, removed, to, added]) => ({
    from: start(from, removed),
    removed: Number(removed ?? 1),
    to: start(to, added),
    added: Number(added ?? 1),
  }));
}

export async function diffBetween(
  git: Git,
  from: string,
  to: string,
  fromRoot: (path: string) => string,
): Promise<Diff> {
  // At git's usual 50%, a line or two added to a short file would hide that it was renamed.
  const options = ['-r', '-z', '--raw', '--patch', '--unified=0', '--irreversible-delete', '--find-renames=10%'];
  const output = await git.run('diff-tree', ...options, from, to);
  const end = output.indexOf('\0\0');
  const fields = end < 0 ? [] : output.slice(0, end).split('\0');
  const patches = output.slice(end + 2).split('\ndiff --git ');
  const diff: Diff = { renames: [], files: new Map(), added: [], patches: new Map() };
  for (let field = 0, patch = 0; field < fields.length; ) {
    const status = fields[field++]?.split(' ')[4]?.[0];
    const paths = fields.slice(field, field + (status === 'R' ? 2 : 1)).map(fromRoot);
    const hunks = hunksIn(patches[patch] ?? '');
    for (const path of paths) diff.files.set(path, hunks);
    diff.patches.set(paths.at(-1) as string, patches[patch] ?? '');
    if (status === 'R') diff.renames.push(paths as Rename);
    if (status === 'A') diff.added.push(...paths);
    field += paths.length;
    // A file that becomes a link, or the reverse, is shown as deleted and then as added.
    patch += status === 'T' ? 2 : 1;
  }
  return diff;
}
