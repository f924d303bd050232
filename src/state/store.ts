import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Loop } from '../spec/loop.ts';
import { isWhole } from '../spec/repositories.ts';
import { cannotWrite } from '../sys/files/append-file.ts';
import { writeInFolder } from '../sys/files/deletable.ts';
import { publish } from '../sys/files/publish.ts';
import { namesIn, readJsonFile } from '../sys/files/read.ts';
import type { Ending } from './journal/events.ts';

export const KEPT_RUNS = 20;

/** The outcome of a finished run, kept beside its journal so that a look at it costs nothing. */
export interface RunOutcome extends Ending {
  attempts: number;
  resolved: number;
  finished_at: string;
}

/** The folder `.loop/<slug>`, which holds a loop's runs. */
export class Store {
  readonly root: string;
  readonly name: string;
  readonly folder: string;
  /** Whether it is that of a loop over several repositories. It then has a folder apart, since the root may be one of them. */
  readonly isWhole: boolean;
  /** The name of the repository that it was chosen by. */
  readonly repository?: string;
  readonly #fromRoot: string;

  constructor(
    root: string,
    name: string,
    { isWhole = false, repository }: Partial<Pick<Store, 'isWhole' | 'repository'>> = {},
  ) {
    this.root = root;
    this.name = name;
    this.#fromRoot = `.loop/${name}${isWhole ? '/repositories' : ''}`;
    this.folder = join(root, this.#fromRoot);
    this.isWhole = isWhole;
    this.repository = repository;
  }

  /** Makes the folder, or remakes it after a worker has deleted it. */
  prepare(): void {
    const ignoreFile = join(this.root, '.loop', '.gitignore');
    try {
      writeInFolder(ignoreFile, () => {
        mkdirSync(this.folder, { recursive: true });
        // A kill or a worker can leave the file empty.
        if (!statSync(ignoreFile, { throwIfNoEntry: false })?.size) publish(ignoreFile, '*\n');
      });
    } catch (error) {
      throw cannotWrite(this.folder, error);
    }
  }

  /** Oldest first. */
  runs(): string[] {
    return namesIn(join(this.folder, 'runs')).filter((run) => existsSync(this.journalPath(run)));
  }

  /** The time in UTC, moved on if need be so that runs sort in the order in which they started. */
  newRunId(): string {
    const now = new Date().toISOString().replace(/[-:.]/g, '');
    const newest = this.runs().at(-1) ?? '';
    if (now > newest) return now;
    return newest.replace(/\d+(?=Z$)/, (time) => String(Number(time) + 1).padStart(time.length, '0'));
  }

  runFolder(run: string): string {
    return join(this.folder, 'runs', run);
  }

  journalPath(run: string): string {
    return join(this.runFolder(run), 'journal.jsonl');
  }

  /** Relative to the root, which is how the ledger and the summary name it. */
  logPath(run: string, serial: number): string {
    return `${this.#fromRoot}/runs/${run}/logs/${serial}.log`;
  }

  outcome(run: string): RunOutcome | undefined {
    return readJsonFile(join(this.runFolder(run), 'outcome.json'));
  }

  get refusalPath(): string {
    return join(this.folder, 'refused.json');
  }

  /** Why the last run could not start, if it could not. */
  refusal(): RunOutcome | undefined {
    return readJsonFile(this.refusalPath);
  }

  saveOutcome(run: string, outcome: RunOutcome): void {
    writeFileSync(join(this.runFolder(run), 'outcome.json'), `${JSON.stringify(outcome)}\n`);
  }

  /** Keeps `current` and the newest runs in which something happened, so that idle runs under cron push out nothing. */
  prune(current: string): void {
    const others = this.runs().filter((run) => run !== current);
    const wasIdle = (outcome?: RunOutcome): boolean => outcome?.attempts === 0 && !outcome.resolved;
    const kept = others.filter((run) => !wasIdle(this.outcome(run))).slice(1 - KEPT_RUNS);
    for (const run of others.filter((other) => !kept.includes(other))) {
      rmSync(this.runFolder(run), { recursive: true, force: true });
    }
  }
}

export const storeOf = (loop: Loop): Store => new Store(loop.root, loop.spec.loop_slug, { isWhole: isWhole(loop) });
