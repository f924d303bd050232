import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { Loop } from '../spec/loop.ts';
import { LoopError } from '../sys/errors.ts';
import { expandGlobs, matching } from '../sys/files/globs.ts';
import type { Move } from '../sys/files/relocate.ts';
import { isInside, relocateText } from '../sys/files/relocate.ts';
import { removeTree } from '../sys/files/remove.ts';
import { walk } from '../sys/files/walk.ts';
import type { Limits } from '../sys/processes/process-tree.ts';
import { indent, printable } from '../sys/text/phrases.ts';
import { declareEnvFiles } from './env-files.ts';

/** What a checkout gets, of those that the project has, if the spec gives neither `copy` nor `setup`. */
export const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv', 'vendor', '/deps'];

/** A short `timeout` is meant for workers, and not for copying. */
export const MIN_COPY_MS = 10 * 60_000;

export const copyLimits = ({ spec }: Loop, signal: AbortSignal): Required<Limits> => ({
  signal,
  timeoutMs: Math.max(spec.runtime.timeout, MIN_COPY_MS),
});

const MAX_REWRITTEN_BYTES = 1024 * 1024;

/** The files in which installers write absolute paths: launchers, editable installs and their own notes. */
const HOLDS_PATHS =
  /(^|\/)(\.?bin\/[^/]+|[^/]+\.(pth|egg-link)|_[^/]*editable[^/]*\.py|pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-temp-state[^/]*)$/;

// A reflink costs nothing until the copy is written to.
const CP_FLAGS = process.platform === 'darwin' ? ['-Rpc'] : ['-a', '--reflink=auto'];

/** Only a glob that names its way in looks inside an untracked folder, or `dist` would match all over node_modules. */
function namedInside(globs: string[], folders: string[], root: string): string[] {
  const patterns = expandGlobs(globs).patterns.filter((pattern) => !pattern.startsWith('**'));
  const bases = patterns.map((pattern) => picomatch.scan(pattern, { unescape: true }).base);
  const isNamed = picomatch(patterns, { dot: true });
  const found: string[] = [];
  // A globbing library would follow links or skip them, and here they are what is to be copied.
  for (const folder of folders) {
    walk(root, folder, (path) => {
      if (!isNamed(path)) return bases.some((base) => base === '' || isInside(path, base) || isInside(base, path));
      found.push(path);
      return false;
    });
  }
  return found;
}

/** Those of the project's `untracked` paths, and of the paths inside them, that `globs` name. All are relative to `top`. */
export function pathsToCopy(
  globs: string[],
  untracked: string[],
  { top, root }: { top: string; root: string },
): string[] {
  const fromRoot = untracked.map((path) => relative(root, join(top, path)));
  const inside = namedInside(globs, fromRoot, root);
  const paths = new Set(matching([...fromRoot, ...inside], globs).map((path) => relative(top, join(root, path))));
  const isInAnother = (path: string): boolean =>
    path !== '.' && (paths.has(dirname(path)) || isInAnother(dirname(path)));
  return [...paths].filter((path) => basename(path) !== '.loop' && !isInAnother(path));
}

/** Removes from the copy at `path` what a glob with `!` leaves out. `top` and `root` are the checkout's. */
export function removeExceptions(globs: string[], path: string, { top, root }: { top: string; root: string }): void {
  const exceptions = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  if (exceptions.length === 0) return;
  const copied: string[] = [];
  walk(top, path, (each) => void copied.push(relative(root, join(top, each))));
  for (const each of matching(copied, exceptions)) removeTree(join(root, each));
}

/** Where a link in the copy must lead: into the checkout if it led into the project, and otherwise where it did. */
function targetInCopy(target: string, original: string, move: Move): string {
  const meant = resolve(dirname(original), target);
  if (!isInside(meant, move.from)) return meant;
  return isAbsolute(target) ? move.to + meant.slice(move.from.length) : target;
}

/** One character a byte, so that a file in any encoding comes through unharmed. */
const asBytes = (content: Buffer | string): string => Buffer.from(content).toString('latin1');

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
    const text = relocateText(asBytes(bytes), { from: asBytes(move.from), to: asBytes(move.to) });
    writeFileSync(file, text, { encoding: 'latin1', mode: stats.mode });
  }
}

/** Makes `path` in the checkout a link to `target`, which is in the checkout too. */
export function linkWithin({ to: top }: Move, path: string, target: string): void {
  removeTree(join(top, path));
  symlinkSync(join(top, target), join(top, path));
}

/** Copies the project's `path` into the checkout, so that nothing in the copy leads back into the project. */
export async function copyIn(runner: CommandRunner, path: string, move: Move, limits: Required<Limits>): Promise<void> {
  declareEnvFiles(runner.secrets, move.from, path);
  const source = realpathSync(join(move.from, path));
  const destination = join(move.to, path);
  removeTree(destination);
  mkdirSync(dirname(destination), { recursive: true });
  // A link to one of a workspace's own packages must show the checkout's code, and not a copy of the project's.
  const meant = relative(move.from, source);
  if (isInside(source, move.from) && existsSync(join(move.to, meant))) return linkWithin(move, path, meant);
  await runner.program('cp', [...CP_FLAGS, source, destination], { cwd: move.to, ...limits });
  rewritePathsUnder(path, move);
}

/** Makes the links and launchers in a copy of `path` lead into the copy of the project. */
export function rewritePathsUnder(path: string, move: Move): void {
  walk(move.to, path, (each, stats) => rewritePaths(each, stats, move));
}

/** Copies the entries of one folder into another. What cannot be read, or goes meanwhile, is left out. */
export async function copyEntries(
  runner: CommandRunner,
  names: string[],
  { from, to }: Move,
  limits: Required<Limits>,
  { followLinks = false } = {},
): Promise<void> {
  mkdirSync(to, { recursive: true });
  const input = names.map((name) => `./${name}\0`).join('');
  const cp = ['sh', '-c', `exec cp ${CP_FLAGS.join(' ')} ${followLinks ? '-L' : '-P'} "$@" "$0"`, to];
  const { failure = '' } = await runner.tryProgram('xargs', ['-0r', ...cp], {
    cwd: from,
    env: { LC_ALL: 'C' },
    input,
    ...limits,
  });
  const problem = failure.split('\n').find((line) => line && !/Permission denied|No such file|is a socket/.test(line));
  if (problem) throw new LoopError(`Could not copy ${from} to the temporary folder:\n${indent(printable(problem))}`);
}

/** Replaces each hard link under `paths` with a file of its own. pnpm and uv link to a store that the project shares. */
export function breakHardLinks(paths: string[], top: string, spare: string): void {
  for (const start of paths) {
    walk(top, start, (path, stats) => {
      if (!stats.isFile() || stats.nlink === 1) return;
      copyFileSync(join(top, path), spare, constants.COPYFILE_FICLONE);
      utimesSync(spare, stats.atimeMs / 1000, stats.mtimeMs / 1000);
      renameSync(spare, join(top, path));
    });
  }
}

export const isVirtualenv = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

/** The links under `paths` that lead to the project's `node_modules` or virtualenv, with the project's path that each names. */
export function linksToDependencies(paths: string[], move: Move): Map<string, string> {
  const links = new Map<string, string>();
  for (const start of paths) {
    walk(move.to, start, (path, stats) => {
      if (!stats.isSymbolicLink()) return;
      const target = resolve(dirname(join(move.to, path)), readlinkSync(join(move.to, path)));
      const isInProject = isInside(target, move.from) && !isInside(target, move.to) && existsSync(target);
      if (isInProject && (relative(move.from, target).split('/').includes('node_modules') || isVirtualenv(target)))
        links.set(path, relative(move.from, target));
    });
  }
  return links;
}
