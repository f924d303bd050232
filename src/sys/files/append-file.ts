import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { codeOf, LoopError, messageOf } from '../errors.ts';
import { writeInFolder } from './deletable.ts';

const NEWLINE = 0x0a;

export function cannotWrite(path: string, error: unknown): LoopError {
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  const fix = isFull ? 'Free some space' : 'Make it a file that you may write to';
  return new LoopError(`Cannot write ${path}: ${messageOf(error)}\n  ${fix}, then run the same command again.`);
}

/** A file of lines that only grows. It is held open, so its content outlives a worker that deletes it. */
export class AppendFile {
  readonly path: string;
  #descriptor = -1;
  #inode = 0;
  #isDirty = false;
  /** The size after our last write. Any other size means that someone else wrote, perhaps half a line. */
  #knownSize = 0;

  constructor(path: string) {
    this.path = path;
    this.#open();
  }

  size(): number {
    return fstatSync(this.#descriptor).size;
  }

  read(start: number, end = this.size()): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
    return bytes.subarray(0, readSync(this.#descriptor, bytes, 0, bytes.length, start));
  }

  /** Once this returns, the line survives a killed process. After `flush`, it survives a power cut. */
  append(line: string): void {
    const size = this.size();
    const isTorn = size > 0 && size !== this.#knownSize && this.read(size - 1, size)[0] !== NEWLINE;
    const bytes = Buffer.from(isTorn ? `\n${line}\n` : `${line}\n`);
    this.#writing(() => writeFileSync(this.#descriptor, bytes));
    this.#knownSize = size + bytes.length;
    this.#isDirty = true;
  }

  flush(): void {
    if (this.#isDirty) this.#writing(() => fsyncSync(this.#descriptor));
    this.#isDirty = false;
  }

  /** Whether the path still names the file that is held open. */
  isInPlace(): boolean {
    return this.#writing(() => statSync(this.path, { throwIfNoEntry: false })?.ino === this.#inode);
  }

  /** Puts `content`, by default all that the file held, back at its path. */
  restore(content: Buffer | string = this.read(0)): void {
    const earlier = this.#descriptor;
    // Through the descriptor, so that the content is still held if the file is deleted again at once.
    this.#open();
    this.#writing(() => {
      ftruncateSync(this.#descriptor);
      writeFileSync(this.#descriptor, content);
      fsyncSync(this.#descriptor);
    });
    closeSync(earlier);
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #open(): void {
    this.#descriptor = this.#writing(() => writeInFolder(this.path, () => openSync(this.path, 'a+')));
    this.#inode = fstatSync(this.#descriptor).ino;
    this.#knownSize = 0;
  }

  #writing<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw cannotWrite(this.path, error);
    }
  }
}
