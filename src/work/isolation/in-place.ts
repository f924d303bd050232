import { constants, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Measurer } from '../../measure/measurer.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { CurrentLoop, Loop } from '../../spec/loop.ts';
import { ownFiles } from '../../spec/own-files.ts';
import { hasSteps } from '../../spec/runtime.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { Store } from '../../state/store.ts';
import type { Target } from '../../state/target.ts';
import { pathsNamedBy } from '../../state/target-files.ts';
import { EXIT, LoopError } from '../../sys/errors.ts';
import { writeInFolder } from '../../sys/files/deletable.ts';
import { expandGlobs } from '../../sys/files/globs.ts';
import { publish } from '../../sys/files/publish.ts';
import { readJsonFile } from '../../sys/files/read.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { declareEnvFiles } from '../../workspace/env-files.ts';
import { projectMeasurer } from '../../workspace/project-measurer.ts';
import type { Attempt } from '../attempt.ts';
import type { Worker } from '../workers/worker.ts';
import type { Acted, Isolation } from './isolation.ts';
import { UncommittedWork } from './uncommitted-work.ts';

interface Seen {
  /** Cheap to compare. The file is read again only when this changes. */
  stamp: string;
  hash: string;
  mode: number;
  /** Only for the loop's own files. */
  content?: Buffer;
}

/** Where the hashes of the protected files are kept while an attempt may be changing them. */
export const baselinePath = ({ root, spec }: Loop): string =>
  join(new Store(root, spec.loop_slug).folder, 'protected.json');

/** Without isolation nothing can be held back, so a change to a protected file, or the loss of a person's edits, can only end the run. */
export class InPlace implements Isolation {
  readonly measurer: Measurer;
  readonly #current: CurrentLoop;
  readonly #own: string[];
  readonly #warn: (message: string) => void;
  readonly #uncommitted: UncommittedWork;
  #kept?: Promise<void>;
  #targets = new Map<string, Target>();
  #baseline = new Map<string, Seen>();
  #active = 0;
  /** The hashes of the protected files before an attempt that has not been seen to leave them alone. */
  #suspected?: Record<string, string>;

  constructor(current: CurrentLoop, runner: CommandRunner, warn: (message: string) => void) {
    const project = projectMeasurer(current, runner);
    this.#suspected = readJsonFile(baselinePath(current.loop));
    this.measurer = {
      ...project,
      list: async (context, signal) => {
        this.#requireUntampered();
        const listing = await project.list(context, signal);
        this.#targets = listing.targets;
        return listing;
      },
    };
    this.#warn = warn;
    this.#current = current;
    this.#own = ownFiles(current.loop);
    this.#uncommitted = new UncommittedWork(current.loop, runner, warn);
    declareEnvFiles(runner.secrets, current.loop.root, '.');
  }

  async work(worker: Worker, attempt: Attempt): Promise<Acted> {
    // What changed while no attempt was under way was changed by a person.
    if (this.#active++ === 0) {
      this.#takeBaseline();
      this.#kept = this.#uncommitted.keep(attempt.key.replace(/\/.*/, ''));
    }
    let isCleared = false;
    try {
      await this.#kept;
      const result = await worker.work(attempt);
      const tampering = this.#tampering(attempt);
      isCleared = !tampering;
      return { kind: 'acted', result: (await this.#loss(attempt)) ?? tampering ?? result };
    } finally {
      if (--this.#active === 0 && (isCleared || this.#changedFiles().length === 0)) this.#clearSuspicion();
      // The worker may have deleted the file, as `git clean` does.
      else this.#recordSuspicion();
      if (this.#active === 0) this.#uncommitted.rest();
    }
  }

  /** It is written down, because an attempt that is cut short is never looked at by its own run. */
  #takeBaseline(): void {
    this.#baseline = this.#look();
    if (this.#current.loop.spec.runtime.protect.length === 0) return;
    this.#suspected = this.#protectedHashes(this.#baseline);
    this.#recordSuspicion();
  }

  #recordSuspicion(): void {
    if (this.#suspected) publish(baselinePath(this.#current.loop), JSON.stringify(this.#suspected));
  }

  #protectedHashes(seen: Map<string, Seen>): Record<string, string> {
    return Object.fromEntries(
      [...seen].flatMap(([file, { hash }]) => (this.#own.includes(file) ? [] : [[file, hash]])),
    );
  }

  #clearSuspicion(): void {
    if (this.#suspected) rmSync(baselinePath(this.#current.loop), { force: true });
    this.#suspected = undefined;
  }

  /** Discovery may be what was tampered with, so it is not believed until the files are as they were. */
  #requireUntampered(): void {
    const before = this.#suspected;
    if (!before || this.#active > 0) return;
    const now = this.#protectedHashes(this.#look());
    const changed = Object.keys({ ...before, ...now }).filter((file) => before[file] !== now[file]);
    if (changed.length > 0) {
      throw new LoopError(
        `A protected file changed during an attempt: ${oneLine(changed.join(', '), 500)}\n${this.#advice()}`,
        EXIT.needsPerson,
      );
    }
    this.#clearSuspicion();
  }

  #advice(): string {
    const { loop } = this.#current;
    const keep = this.#suspected ? ` To keep it as it is, delete ${relative(loop.root, baselinePath(loop))}.` : '';
    return `Look at it, and put it back before the next run.${keep} With isolation: worktree, such a change is refused instead.`;
  }

  #tampering(attempt: Attempt): AttemptResult | undefined {
    const changed = this.#changedFiles();
    if (changed.length === 0) return undefined;
    const names = oneLine(changed.join(', '), 500);
    const message = `A protected file changed during the attempt on ${oneLine(attempt.target.id)}: ${names}\n${this.#advice()}`;
    const halt = { exit: EXIT.needsPerson, message, skipFinalDiscovery: true };
    return { outcome: 'failed', symptom: 'protected file changed', reason: `It changed ${names}.`, halt };
  }

  async #loss(attempt: Attempt): Promise<AttemptResult | undefined> {
    const all = await this.#uncommitted.lost();
    if (all.length === 0 || attempt.person) return undefined;
    const { root, spec } = this.#current.loop;
    const targets = new Set(
      [...this.#targets.values(), ...targetsOf(attempt)].flatMap((each) => pathsNamedBy(each, root)),
    );
    const names = oneLine(all.filter((file) => !targets.has(file)).join(', '), 500);
    if (!names) return undefined;
    const message = `Uncommitted edits were discarded during the attempt on ${oneLine(attempt.target.id)}: ${names}
To get them back: create-loop undo ${spec.loop_slug} --run ${this.#uncommitted.run}
With isolation: worktree, a worker runs in a checkout of its own.`;
    const halt = { exit: EXIT.needsPerson, message, skipFinalDiscovery: true };
    return {
      outcome: 'failed',
      symptom: 'uncommitted edits discarded',
      reason: `It discarded the edits to ${names}.`,
      halt,
    };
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
    const hash = hashOf(content) + (mode & constants.S_IXUSR ? ' executable' : '');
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
    if (!hasSteps(this.#current.loop.spec.runtime) || !changed.some((file) => this.#own.includes(file))) return changed;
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
