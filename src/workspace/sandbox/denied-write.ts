import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, relative } from 'node:path';
import { isInside } from '../../sys/files/relocate.ts';
import { printable } from '../../sys/text/phrases.ts';

/** How far from the system's words for EROFS a tool puts the path. */
const NEAR = 400;
const DENIAL = /read-only file system/i;
const PATH = /(?<=['"`‘“])\/[^'"`’”\n\\]+|(?<=: )\/[^:'"`\n\\]+(?=: )|(?<![\w.~/'"`‘“-])\/[^\s:'"`,\\)]+/g;

export interface DeniedWrite {
  path: string;
  /** Whether it was to make a folder. */
  isFolder: boolean;
}

/** The first write that `output` reports as denied. Node and Python name the path after the error, and the rest before. */
function deniedWriteIn(output: string): DeniedWrite | undefined {
  const at = output.search(DENIAL);
  if (at < 0) return undefined;
  // An agent's events are JSON, in which a line break is written out.
  const plain = (text: string): string => printable(text.replaceAll('\\n', '\n').replaceAll('\\"', '"'));
  const before =
    plain(output.slice(Math.max(0, at - NEAR), at))
      .replace(/\s*Caused by:\s*$/, '')
      .split('\n')
      .at(-1) ?? '';
  const [after = ''] = plain(output.slice(at, at + NEAR)).split(/\n|","|"}/);
  const [path] = /^read-only file system[,:]/i.test(after)
    ? (after.match(PATH) ?? [])
    : (before.match(PATH) ?? []).slice(-1);
  return path ? { path, isFolder: /mkdir|directory/i.test(before + after) } : undefined;
}

/** Follows a command's output for a denied write. */
export class DeniedWriteWatcher {
  #recent = '';

  readonly write = (chunk: Buffer): void => {
    const at = this.#recent.search(DENIAL);
    if (at < 0) this.#recent = this.#recent.slice(-NEAR) + chunk;
    else if (this.#recent.length < at + NEAR) this.#recent += chunk;
  };

  get found(): DeniedWrite | undefined {
    return deniedWriteIn(this.#recent);
  }
}

/** The entry for `writable` that allows it: the folder that it is in, unless that is the whole of the home folder or project. */
function entryFor({ path, isFolder }: DeniedWrite, root: string): string {
  const isWide = ['/', homedir(), root].includes(dirname(path));
  // A name with a process id or a time in it is another on the next run.
  const isLasting = !/\d{3}/.test(basename(path));
  const entry = (isFolder && isLasting) || (isWide && existsSync(path)) ? path : dirname(path);
  if (isInside(entry, root)) return relative(root, entry) || '.';
  return isInside(entry, homedir()) ? `~${entry.slice(homedir().length)}` : entry;
}

/** One line, since the last line of a worker's output is its symptom. */
export function describeDeniedWrite(denied: DeniedWrite, root: string, writable: string[]): string {
  const entries = [...writable, entryFor(denied, root)].map((entry) =>
    /^(~\/|\/|(?!true$|false$|null$)[a-z])[\w./-]*$/i.test(entry) ? entry : JSON.stringify(entry),
  );
  return `The sandbox denied a write to ${denied.path}. To allow it, put this under runtime: writable: [${entries.join(', ')}]`;
}
