import { appendFileSync, closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { cannotWrite } from '../../sys/files/append-file.ts';
import { unlessGone, writeInFolder } from '../../sys/files/deletable.ts';
import { Tail } from '../../sys/processes/tail.ts';
import { count, lastLines } from '../../sys/text/phrases.ts';

const HEAD_BYTES = 768 * 1024;
const TAIL_BYTES = 256 * 1024;

/** One attempt's output, capped at 1 MiB: its start as it comes, and its end once it has ended. */
export class AttemptLog {
  readonly #path: string;
  readonly #tail = new Tail(TAIL_BYTES);
  #file?: number;

  constructor(path: string) {
    this.#path = path;
  }

  /** Zero means that no file was made. */
  get size(): number {
    return Math.min(this.#tail.total, HEAD_BYTES + TAIL_BYTES);
  }

  write(chunk: Buffer): void {
    const room = HEAD_BYTES - this.#tail.total;
    this.#tail.write(chunk);
    if (room > 0) this.#put(chunk.subarray(0, room));
  }

  close(): void {
    if (this.#file === undefined) return;
    const unwritten = this.#tail.total - HEAD_BYTES;
    if (unwritten > TAIL_BYTES) this.#put(`\n[${count(unwritten - TAIL_BYTES, 'byte')} left out]\n`);
    if (unwritten > 0) this.#put(this.#tail.bytes().subarray(-unwritten));
    const wasDeleted = fstatSync(this.#file).nlink === 0;
    closeSync(this.#file);
    if (wasDeleted) appendToLog(this.#path, this.#tail.bytes());
  }

  #put(output: Buffer | string): void {
    try {
      this.#file ??= writeInFolder(this.#path, () => openSync(this.#path, 'a'));
      writeFileSync(this.#file, output);
    } catch (error) {
      throw cannotWrite(this.#path, error);
    }
  }
}

export function appendToLog(path: string, output: Buffer | string): void {
  try {
    writeInFolder(path, () => appendFileSync(path, output));
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Empty if there is no such log, as after pruning. */
export function readLogTail(path: string, lines: number, maxBytes = 32 * 1024): string {
  const file = unlessGone(() => openSync(path, 'r'));
  if (file === undefined) return '';
  const bytes = Buffer.allocUnsafe(maxBytes);
  const length = readSync(file, bytes, 0, maxBytes, Math.max(0, fstatSync(file).size - maxBytes));
  closeSync(file);
  return lastLines(bytes.toString('utf8', 0, length), lines);
}
