import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { EXIT } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import { writeInFolder } from '../files/deletable.ts';
import { expandGlobs } from '../files/globs.ts';
import type { Attempt } from '../journal/attempt.ts';
import { ownFiles } from '../spec/own-files.ts';
import { oneLine } from '../text/phrases.ts';
import type { CurrentLoop, Isolation, Workplace } from './isolation.ts';

interface Seen {
  /** Cheap to compare. The file is read again only when this changes. */
  stamp: string;
  hash: string;
  mode: number;
  /** Only for the loop's own files. */
  content?: Buffer;
}

/** Without isolation nothing can be held back, so a change to a protected file can only end the run. */
export class InPlace implements Isolation {
  readonly #current: CurrentLoop;
  readonly #own: string[];
  readonly #warn: (message: string) => void;
  #baseline = new Map<string, Seen>();
  #active = 0;

  constructor(current: CurrentLoop, warn: (message: string) => void) {
    this.#warn = warn;
    this.#current = current;
    this.#own = ownFiles(current.loop);
  }

  async open(attempt: Attempt): Promise<Workplace> {
    // What changed while no attempt was under way was changed by a person.
    if (this.#active++ === 0) this.#baseline = this.#look();
    return { attempt, capture: async (result) => this.#tampering(attempt) ?? result, close: () => void this.#active-- };
  }

  #tampering(attempt: Attempt): AttemptResult | undefined {
    const changed = this.#changedFiles();
    if (changed.length === 0) return undefined;
    const names = oneLine(changed.join(', '), 500);
    const message = `A protected file changed during the attempt on ${oneLine(attempt.target.id)}: ${names}\nLook at it, and put it back before the next run. With isolation: worktree, such a change is refused instead.`;
    const halt = { exit: EXIT.needsPerson, message, skipFinalDiscovery: true };
    return { outcome: 'failed', symptom: 'protected file changed', reason: `It changed ${names}.`, halt };
  }

  acceptOwnFiles(): void {
    const now = this.#look();
    for (const file of this.#own) {
      const seen = now.get(file);
      if (seen) this.#baseline.set(file, seen);
    }
  }

  #look(): Map<string, Seen> {
    const { root, spec } = this.#current.loop;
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
    const content = readFileSync(`${this.#current.loop.root}/${file}`);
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
    if (!this.#current.loop.spec.runtime.steps || !changed.some((file) => this.#own.includes(file))) return changed;
    // Steps are meant to be edited while they run, and the run goes by its frozen copy.
    this.#warn('The loop\'s own files have changed. This run keeps its plan until "create-loop replan".');
    return changed.filter((file) => !this.#own.includes(file));
  }

  /** When all of them go at once, that was `git clean` on a loop not yet committed, and not an edit. */
  #restoreOwnFiles(): void {
    for (const [file, { content, mode }] of this.#baseline) {
      if (!content) continue;
      const path = `${this.#current.loop.root}/${file}`;
      writeInFolder(path, () => writeFileSync(path, content, { mode }));
    }
  }
}
