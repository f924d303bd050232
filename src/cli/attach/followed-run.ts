import { join, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkedEntry } from '../../state/journal/replay.ts';
import { RunState } from '../../state/journal/state.ts';
import type { LockFile } from '../../state/lock-file.ts';
import type { Store } from '../../state/store.ts';
import { lineFollower } from '../../sys/files/follow.ts';
import type { TempFolderId } from '../../sys/processes/temp-folder.ts';
import { isObject } from '../../sys/text/json.ts';
import { WAITS_FOR_INPUT } from '../../work/attempt.ts';

const LINES_PER_TURN = 2000;
const ANSWERS = ['approved', 'rejected', 'reset'] as const;

export type Answer = (typeof ANSWERS)[number];

/** Lets keys through while a long file is read. Returns whether it had any new line. */
async function readInTurns(
  lines: Iterable<string>,
  read: (line: string) => void,
  signal?: AbortSignal,
): Promise<boolean> {
  let amount = 0;
  for (const line of lines) {
    read(line);
    if (++amount % LINES_PER_TURN === 0) await nextTurn(undefined, { signal });
  }
  return amount > 0;
}

function rowIn(line: string): Record<string, unknown> {
  try {
    const row: unknown = JSON.parse(line);
    return isObject(row) ? row : {};
  } catch {
    return {};
  }
}

/** A run as another process sees it, through its journal, its ledger and its lock file. It writes nothing. */
export class FollowedRun {
  readonly store: Store;
  readonly id: string;
  readonly state = new RunState();
  /** By target: what a person has said since its last verdict. The journal learns of that only at the next survey. */
  readonly answers = new Map<string, Answer>();
  isLive = false;
  /** Of the process that is running it. */
  temp?: TempFolderId;
  readonly #lastAttempts = new Map<string, number>();
  readonly #journal: () => Iterable<string>;
  #ledger?: () => Iterable<string>;
  #lineNumber = 0;

  constructor(store: Store, id: string) {
    this.store = store;
    this.id = id;
    this.#journal = lineFollower(store.journalPath(id));
  }

  /** A `repeat` has none. */
  get ledgerPath(): string | undefined {
    const path = this.state.opening?.state_file;
    return path ? resolve(this.store.root, path) : undefined;
  }

  /** Of the target's latest attempt, which may have been in an earlier run. */
  logOf(id: string): string | undefined {
    const serial = this.#lastAttempts.get(id);
    const path = serial === undefined ? this.state.targets.get(id)?.log : this.store.logPath(this.id, serial);
    return path && join(this.store.root, path);
  }

  /** Reads what is new, and returns whether any target may stand otherwise. */
  async catchUp(lockFile: LockFile | undefined, signal?: AbortSignal): Promise<boolean> {
    const { state } = this;
    const live = lockFile?.status;
    const isNews = this.#lineNumber === 0 || this.isLive !== (live?.run === this.id);
    this.isLive = live?.run === this.id;
    this.temp = this.isLive ? lockFile?.workspace : undefined;
    const hasEvents = await readInTurns(this.#journal(), (line) => this.#readEntry(line), signal);
    if (this.ledgerPath) this.#ledger ??= lineFollower(this.ledgerPath);
    const hasRows = await readInTurns(this.#ledger?.() ?? [], (line) => this.#readRow(line), signal);
    state.doing = live?.doing;
    const waiting = (): string => [...state.active.values()].map(({ step }) => step === WAITS_FOR_INPUT).join();
    const waitingBefore = waiting();
    for (const { attempt, step } of live?.attempts ?? []) if (step) state.note({ type: 'reached', attempt, step });
    return hasEvents || hasRows || isNews || waiting() !== waitingBefore;
  }

  #readEntry(line: string): void {
    const entry = checkedEntry(line, this.store.journalPath(this.id), ++this.#lineNumber);
    if (!entry) return;
    this.state.apply(entry);
    if (entry.type !== 'attempt_started') return;
    for (const { id } of [entry, ...(entry.others ?? [])]) this.#lastAttempts.set(id, entry.attempt);
  }

  #readRow(line: string): void {
    const { target, outcome } = rowIn(line);
    const answer = ANSWERS.find((each) => each === outcome);
    if (answer) this.answers.set(String(target), answer);
    else this.answers.delete(String(target));
  }
}
