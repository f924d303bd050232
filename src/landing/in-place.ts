import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { EXIT } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { writeInFolder } from '../files/deletable.ts';
import { expandGlobs } from '../files/globs.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { Loop } from '../spec/loop.ts';
import { ownFiles } from '../spec/own-files.ts';
import { oneLine } from '../text/phrases.ts';
import type { Worker } from '../workers/worker.ts';

interface Seen {
  /** Cheap to compare. The file is read again only when this changes. */
  stamp: string;
  hash: string;
  mode: number;
  /** Only for the loop's own files. */
  content?: Buffer;
}

/** Without isolation nothing can be held back, so a change to a protected file can only end the run. */
export class Guard implements Worker {
  readonly #loop: Loop;
  readonly #inner: Worker;
  readonly #own: string[];
  readonly #warn: (message: string) => void;
  #baseline = new Map<string, Seen>();
  #active = 0;

  constructor(loop: Loop, inner: Worker, warn: (message: string) => void) {
    this.#warn = warn;
    this.#loop = loop;
    this.#inner = inner;
    this.#own = ownFiles(loop);
  }

  async check(): Promise<void> {
    await this.#inner.check?.();
  }

  async work(attempt: Attempt): Promise<AttemptResult> {
    // What changed while no attempt was under way was changed by a person.
    if (this.#active++ === 0) this.#baseline = this.#look();
    try {
      const work = await this.#inner.work(attempt);
      const changed = this.#changedFiles();
      if (changed.length === 0) return work;
      const names = oneLine(changed.join(', '), 500);
      const message = `A protected file changed during the attempt on ${oneLine(attempt.target.id)}: ${names}\nLook at it, and put it back before the next run. With isolation: worktree, such a change is refused instead.`;
      const halt = { exit: EXIT.needsPerson, message, skipFinalDiscovery: true };
      return { outcome: 'failed', symptom: 'protected file changed', reason: `It changed ${names}.`, halt };
    } finally {
      this.#active--;
    }
  }

  async close(): Promise<void> {
    await this.#inner.close?.();
  }

  /** A replan shows that it was a person who changed them. */
  acceptOwnFiles(): void {
    const now = this.#look();
    for (const file of this.#own) {
      const seen = now.get(file);
      if (seen) this.#baseline.set(file, seen);
    }
  }

  #look(): Map<string, Seen> {
    const { root, spec } = this.#loop;
    const { patterns, ignore } = expandGlobs(spec.runtime.protect);
    const skipped = [
      '**/.git',
      '.loop',
      '.audit',
      ...(patterns.join().includes('node_modules') ? [] : ['**/node_modules']),
    ];
    const found =
      patterns.length > 0
        ? globSync(patterns, { cwd: root, dot: true, expandDirectories: false, ignore: [...ignore, ...skipped] })
        : [];
    const seen = new Map<string, Seen>();
    for (const file of [...this.#own, ...found]) {
      const stats = statSync(`${root}/${file}`, { throwIfNoEntry: false });
      if (!stats?.isFile()) continue;
      const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      const earlier = this.#baseline.get(file);
      seen.set(file, earlier?.stamp === stamp ? earlier : this.#read(file, stamp, stats.mode));
    }
    return seen;
  }

  #read(file: string, stamp: string, mode: number): Seen {
    const content = readFileSync(`${this.#loop.root}/${file}`);
    const hash = createHash('sha256').update(content).digest('hex');
    return { stamp, hash, mode, content: this.#own.includes(file) ? content : undefined };
  }

  #changedFiles(): string[] {
    let now = this.#look();
    if (!this.#own.some((file) => now.has(file))) {
      this.#restoreOwnFiles();
      now = this.#look();
    }
    const files = new Set([...this.#baseline.keys(), ...now.keys()]);
    const changed = [...files].filter((file) => this.#baseline.get(file)?.hash !== now.get(file)?.hash);
    if (!this.#loop.spec.runtime.steps || !changed.some((file) => this.#own.includes(file))) return changed;
    // Steps are meant to be edited while they run, and the run goes by its frozen copy.
    this.#warn('The loop\'s own files have changed. This run keeps its plan until "create-loop replan".');
    return changed.filter((file) => !this.#own.includes(file));
  }

  /** When all of them go at once, that was `git clean` on a loop not yet committed, and not an edit. */
  #restoreOwnFiles(): void {
    for (const [file, { content, mode }] of this.#baseline) {
      if (!content) continue;
      const path = `${this.#loop.root}/${file}`;
      writeInFolder(path, () => writeFileSync(path, content, { mode }));
    }
  }
}
