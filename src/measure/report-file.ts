import { type BigIntStats, existsSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { UnreadableOutput } from './records.ts';

const statOf = (path: string): BigIntStats | undefined =>
  existsSync(path) ? statSync(path, { bigint: true }) : undefined;

/** The file that a command is about to write its report to. It remembers what was there before. */
export class ReportFile {
  readonly #path: string;
  readonly #name: string;
  readonly #before: BigIntStats | undefined;
  /** The folders on the way to it that did not exist, innermost first. */
  readonly #newFolders: string[] = [];

  constructor(path: string, name: string) {
    this.#path = path;
    this.#name = name;
    this.#before = statOf(path);
    for (let folder = dirname(path); !existsSync(folder); folder = dirname(folder)) this.#newFolders.push(folder);
  }

  /** Its content, if the command wrote it. `onSize` may throw, to keep a file that is too large from being read. */
  read(onSize: (bytes: number) => void): Buffer {
    const now = statOf(this.#path);
    const fix = 'Check that it ran to the end, and that `report` names the file that it writes.';
    if (!now?.isFile()) throw new UnreadableOutput(`wrote no report to ${this.#name}.\n${fix}`);
    if (now.ino === this.#before?.ino && now.mtimeNs === this.#before.mtimeNs)
      throw new UnreadableOutput(`left ${this.#name} as it was, so that report is stale.\n${fix}`);
    onSize(Number(now.size));
    return readFileSync(this.#path);
  }

  /** Removes the file and its folders, unless they were there before or now hold something else. */
  removeIfNew(): void {
    if (this.#before) return;
    if (statOf(this.#path)?.isFile()) rmSync(this.#path, { force: true });
    for (const folder of this.#newFolders) {
      if (statOf(folder)?.isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder);
    }
  }
}

/** A mutex for each report file, since two commands in one folder would overwrite each other's. */
const mutexes = new Map<string, LimitFunction>();

/** Calls `use`, which runs a command that writes `report`, if there is one. A file that it made is then removed. */
export function withReportFile<Result>(
  root: string,
  report: string | undefined,
  use: (file?: ReportFile) => Promise<Result>,
): Promise<Result> {
  if (!report) return use();
  const path = resolve(root, report);
  const mutex = mutexes.get(path) ?? pLimit(1);
  mutexes.set(path, mutex);
  return mutex(() => {
    const file = new ReportFile(path, report);
    return use(file).finally(() => file.removeIfNew());
  });
}
