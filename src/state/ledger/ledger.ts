import { readFileSync } from 'node:fs';
import type { Loop } from '../../spec/loop.ts';
import { AppendFile } from '../../sys/files/append-file.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { toJson } from '../../sys/text/json.ts';
import type { Identity } from '../identity.ts';
import { type LedgerRow, readRows, unreadableWarning } from './rows.ts';
import { Standings } from './standings.ts';

/** The ledger, open for a run. Other programs may append to it meanwhile, and their rows count like ours. */
export class Ledger {
  readonly standings = new Standings();
  readonly path: string;
  readonly #file: AppendFile;
  readonly #warn: (message: string) => void;
  readonly identity: Identity;
  /** All that has been read, so that nothing done to the file can lower a count. */
  #texts: string[] = [];
  #bytesRead = 0;
  #linesRead = 0;

  constructor(path: string, { spec, root }: Loop, warn: (message: string) => void) {
    this.path = path;
    this.identity = { key: spec.target_identity_key, root };
    this.#file = new AppendFile(path);
    this.#warn = warn;
    this.#readNewRows();
  }

  append(row: LedgerRow): void {
    this.#file.append(toJson({ ts: new Date().toISOString(), ...row }));
    this.#readNewRows();
  }

  /** Takes in what others appended, and puts back what they removed. */
  refresh(): void {
    if (!this.#file.isInPlace() || this.#file.size() < this.#bytesRead) this.#restore();
    this.#readNewRows();
  }

  flush(): void {
    this.#file.flush();
  }

  close(): void {
    this.#file.close();
  }

  #readNewRows(): void {
    const size = this.#file.size();
    if (size <= this.#bytesRead) return;
    const text = this.#file.read(this.#bytesRead, size).toString();
    const unreadable = readRows(text, this.identity, (row) => this.standings.add(row));
    const lineNumbers = unreadable.map((line) => line + this.#linesRead);
    this.#texts.push(text);
    this.#bytesRead = size;
    this.#linesRead += text.split('\n').length - 1;
    if (lineNumbers.length > 0) this.#warn(unreadableWarning(this.#file.path, lineNumbers));
  }

  /** Writes back every line that we know, then whatever the file now at the path adds to them. */
  #restore(): void {
    this.#readNewRows();
    const known = this.#texts.join('').replace(/(?<=[^\n])$/, '\n');
    const unmatched = new Map<string, number>();
    for (const line of known.split('\n')) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
    const current = unlessGone(() => readFileSync(this.#file.path, 'utf8')) ?? '';
    const added = current.split('\n').filter((line) => {
      const times = unmatched.get(line) ?? 0;
      unmatched.set(line, times - 1);
      return times <= 0 && line !== '';
    });
    this.#file.restore(known + added.map((line) => `${line}\n`).join(''));
    this.#texts = [known];
    this.#bytesRead = Buffer.byteLength(known);
  }
}
