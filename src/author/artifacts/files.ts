import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, LoopError, messageOf, UsageError } from '../../sys/errors.ts';
import { normalized } from './checksum.ts';

export interface Artifact {
  /** Absolute. */
  path: string;
  content: string;
  executable?: boolean;
}

export interface PreparedFile extends Artifact {
  /** The file's current content, if it exists. */
  existing?: string;
  /** How it compares with the file on disk, ignoring line endings and a BOM. */
  state: 'new' | 'same' | 'different';
}

/** Where `path` is, or would be once it is made, with links resolved. */
export function realLocation(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute) ? realpathSync(absolute) : join(realLocation(dirname(absolute)), basename(absolute));
}

export function prepareFile(artifact: Artifact): PreparedFile {
  const { path, content } = artifact;
  try {
    if (!statSync(path).isFile()) throw new UsageError(`${path} is in the way, and is not a file. Move it.`);
    const existing = readFileSync(path, 'utf8');
    return { ...artifact, existing, state: normalized(existing) === normalized(content) ? 'same' : 'different' };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { ...artifact, state: 'new' };
    if (codeOf(error) === 'ENOTDIR') throw new UsageError(`${dirname(path)} is not a folder. Move what is in the way.`);
    throw error;
  }
}

/**
 * Whether to write the file. An unedited script is rewritten if it has CRLF or is not executable, since it would not
 * run.
 */
export function needsWriting({ state, executable, existing, content, path }: PreparedFile): boolean {
  return state !== 'same' || (executable === true && (existing !== content || !(statSync(path).mode & 0o100)));
}

/** Writes every file or none. Each is staged next to its destination, and a failure rolls back the earlier ones. */
export function writeFiles(files: PreparedFile[]): void {
  const changes = files.filter(needsWriting).map((file) => {
    const place = realLocation(file.path);
    const aside = join(dirname(place), `.${basename(place)}.${process.pid}`);
    return { ...file, place, staged: `${aside}.new`, backup: `${aside}.old` };
  });
  const undo: (() => void)[] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    undo.push(() => renameSync(to, from));
  };
  try {
    for (const { place, staged, content, executable } of changes) {
      const newFolder = mkdirSync(dirname(place), { recursive: true });
      undo.push(() => rmSync(newFolder ?? staged, { recursive: true, force: true }));
      writeFileSync(staged, content, { mode: executable ? 0o777 : 0o666 });
    }
    for (const { place, staged, backup, state } of changes) {
      if (state !== 'new') move(place, backup);
      move(staged, place);
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw new LoopError(`Nothing was written: ${messageOf(error)}`);
  }
  for (const { backup } of changes) rmSync(backup, { force: true });
}
