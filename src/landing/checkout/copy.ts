import {
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Limits } from '../../exec/process-tree.ts';
import type { CommandRunner } from '../../exec/runner.ts';
import { expandGlobs, matching } from '../../files/globs.ts';
import type { Move } from '../../files/relocate.ts';
import { isInside, relocateText } from '../../files/relocate.ts';
import { removeTree } from '../../files/remove.ts';
import { walk } from '../../files/walk.ts';

const MAX_REWRITTEN_BYTES = 1024 * 1024;

/** The files in which installers write absolute paths: launchers, editable installs and their own notes. */
const HOLDS_PATHS =
  /(^|\/)(\.?bin\/[^/]+|[^/]+\.(pth|egg-link)|__editable__[^/]*\.py|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/;

// A reflink costs nothing until the copy is written to.
const CP_FLAGS = process.platform === 'darwin' ? ['-Rpc'] : ['-a', '--reflink=auto'];

/** Those of the project's `untracked` paths, and of the paths inside them, that `globs` name. All are relative to `top`. */
export function pathsToCopy(
  globs: string[],
  untracked: string[],
  { top, root }: { top: string; root: string },
): string[] {
  const fromRoot = untracked.map((path) => relative(root, join(top, path)));
  const deeper = globs.filter((glob) => /[^/]\/[^/]/.test(glob) && !glob.includes('**') && !glob.startsWith('!'));
  const patterns = expandGlobs(deeper).patterns.filter((pattern) => !pattern.endsWith('/**'));
  const inside = globSync(patterns, { cwd: root, dot: true, onlyFiles: false, expandDirectories: false })
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => fromRoot.some((folder) => isInside(path, folder)));
  const paths = [...new Set(matching([...fromRoot, ...inside], globs))].map((path) => relative(top, join(root, path)));
  return paths.filter(
    (path) => !/(^|\/)\.loop$/.test(path) && !paths.some((other) => other !== path && isInside(path, other)),
  );
}

/** Where a link in the copy must lead: into the checkout if it led into the project, and otherwise where it did. */
function targetInCopy(target: string, original: string, move: Move): string {
  const meant = resolve(dirname(original), target);
  if (!isInside(meant, move.from)) return meant;
  return isAbsolute(target) ? move.to + meant.slice(move.from.length) : target;
}

function rewritePaths(path: string, stats: Stats, move: Move): undefined {
  const file = join(move.to, path);
  if (stats.isSymbolicLink()) {
    const target = readlinkSync(file);
    const wanted = targetInCopy(target, join(move.from, path), move);
    if (wanted === target) return;
    unlinkSync(file);
    symlinkSync(wanted, file);
  } else if (stats.isFile() && stats.size <= MAX_REWRITTEN_BYTES && HOLDS_PATHS.test(path)) {
    const bytes = readFileSync(file);
    if (!bytes.includes(move.from) || bytes.includes(0)) return;
    unlinkSync(file);
    writeFileSync(file, relocateText(bytes.toString(), move), { mode: stats.mode });
  }
}

/** Copies `source` to `path` in the checkout, so that nothing in the copy leads back into the project. */
export async function copyIn(
  runner: CommandRunner,
  source: string,
  path: string,
  move: Move,
  limits: Required<Limits>,
): Promise<void> {
  const destination = join(move.to, path);
  removeTree(destination);
  mkdirSync(dirname(destination), { recursive: true });
  await runner.program('cp', [...CP_FLAGS, realpathSync(source), destination], { cwd: move.to, ...limits });
  walk(move.to, path, (each, stats) => rewritePaths(each, stats, move));
}

export const isVirtualenv = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

/** The links under `paths` that lead to the project's `node_modules` or virtualenv, with where each leads. */
export function linksToDependencies(paths: string[], move: Move): Map<string, string> {
  const links = new Map<string, string>();
  for (const start of paths) {
    walk(move.to, start, (path, stats) => {
      if (!stats.isSymbolicLink()) return;
      const target = resolve(dirname(join(move.to, path)), readlinkSync(join(move.to, path)));
      const isInProject = isInside(target, move.from) && !isInside(target, move.to) && existsSync(target);
      if (isInProject && (relative(move.from, target).split('/').includes('node_modules') || isVirtualenv(target)))
        links.set(path, target);
    });
  }
  return links;
}
