import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { UsageError } from '../sys/errors.ts';
import { didYouMean } from '../sys/text/phrases.ts';

export const LOOPS_FOLDER = 'loops';
export const SPEC_SUFFIX = '.loop.yaml';

export interface LocateOptions {
  /** The folder that the search starts in, and that a path is relative to. The default is the current folder. */
  cwd?: string;
  /** With `runtime.repositories`: the one that is meant. */
  repo?: string;
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The slugs in this folder's own `loops/`. */
export function slugsIn(folder: string): string[] {
  const loops = join(folder, LOOPS_FOLDER);
  if (!isFolder(loops)) return [];
  return readdirSync(loops)
    .filter((name) => name.endsWith(SPEC_SUFFIX))
    .map((name) => name.slice(0, -SPEC_SUFFIX.length))
    .sort();
}

/** Whether the search may use the `loops/` of a folder above `start`. */
function hasUsableLoops(folder: string, start: string): boolean {
  const loops = statSync(join(folder, LOOPS_FOLDER), { throwIfNoEntry: false });
  // A spec runs commands, so one that another user left in a shared folder must not be picked up.
  const isTrusted = loops !== undefined && [process.getuid?.(), statSync(start).uid].includes(loops.uid);
  return isTrusted && slugsIn(folder).length > 0;
}

/**
 * The folders that a command looks in, nearest first, as real paths. The search ends at the first one with loops, or
 * else at the top of the git repository. `loops` is the `loops/` that it found.
 */
export function searchUpwards({ cwd = '.' }: LocateOptions = {}): { folders: string[]; loops?: string } {
  if (!isFolder(cwd)) throw new UsageError(`cwd: ${cwd} is not a folder. Give the project, or a folder inside it.`);
  const start = realpathSync(cwd);
  const folders: string[] = [];
  for (let folder = start; ; folder = dirname(folder)) {
    folders.push(folder);
    const loops = join(folder, LOOPS_FOLDER);
    if (folder === start ? isFolder(loops) : hasUsableLoops(folder, start)) return { folders, loops };
    if (existsSync(join(folder, '.git')) || folder === dirname(folder)) return { folders };
  }
}

/** The nearest `loops/`, or where a new one would go. Without `cwd` it is relative, which keeps messages short. */
export function findLoopsFolder({ cwd }: LocateOptions = {}): string {
  const { loops = resolve(cwd ?? '.', LOOPS_FOLDER) } = searchUpwards({ cwd });
  return cwd === undefined ? relative('.', loops) || join('..', LOOPS_FOLDER) : loops;
}

/** The slugs in the nearest `loops/`. */
export function listSlugs(options?: LocateOptions): string[] {
  const { loops } = searchUpwards(options);
  return loops ? slugsIn(dirname(loops)) : [];
}

/** The spec that LOOP names: a slug in the nearest `loops/`, a path, or nothing when there is only one loop. */
export function locateSpec(loop?: string, { cwd }: LocateOptions = {}): string {
  const folder = findLoopsFolder({ cwd });
  const slugs = slugsIn(dirname(folder));
  const slug = loop ?? (slugs.length === 1 ? slugs[0] : undefined);
  if (slug && slugs.includes(slug)) return join(folder, slug + SPEC_SUFFIX);
  const path = loop && cwd !== undefined ? resolve(realpathSync(cwd), loop) : loop;
  if (path && existsSync(path)) return path;

  const known = slugs.length
    ? `The loops in ${folder}/ are: ${slugs.join(', ')}.`
    : `There is no loop in ${folder}/. Run create-loop to make one, or give a spec's path.`;
  if (loop) throw new UsageError(`"${loop}" is neither a loop nor a file.${didYouMean(loop, slugs)} ${known}`);
  throw new UsageError(slugs.length ? `Name the loop that you mean. ${known}` : known);
}

/** The real path of the folder that a spec's `root` names. */
export function resolveRoot(specPath: string, root: string): string {
  const folder = resolve(dirname(realpathSync(specPath)), root);
  if (isFolder(folder)) return realpathSync(folder);
  throw new UsageError(`${specPath}: root: ${folder} is not a folder. Set root to the project, relative to the spec.`);
}
