import { AppendFile } from '../files/append-file.ts';
import { toJson } from '../text/json.ts';
import type { Ending, JournalEntry, PassingEvent, RunEvent } from './events.ts';
import type { RunState } from './state.ts';
import type { Store } from './store.ts';

export type RunListener = (event: JournalEntry | PassingEvent, state: RunState) => void;

/** Where a run's events go: to the journal first, so that nothing is acted on that a crash would forget. */
export class Journal {
  readonly store: Store;
  readonly id: string;
  readonly state: RunState;
  readonly #journal: AppendFile;
  readonly #listener?: RunListener;
  #lastWarning = '';

  constructor(store: Store, id: string, state: RunState, listener?: RunListener) {
    this.store = store;
    this.id = id;
    this.state = state;
    this.#journal = new AppendFile(store.journalPath(id));
    this.#listener = listener;
  }

  emit(event: RunEvent): void {
    const entry = { at: Date.now(), ...event };
    this.#journal.append(toJson(entry));
    this.state.apply(entry);
    this.#listener?.(entry, this.state);
  }

  show(event: PassingEvent): void {
    this.state.note(event);
    this.#listener?.(event, this.state);
  }

  /** A warning that every round would repeat is given once. */
  warn(text: string): void {
    if (text !== this.#lastWarning) this.emit({ type: 'notice', level: 'warning', text });
    this.#lastWarning = text;
  }

  /** A warning that qualifies the run's result, and so is repeated in its summary. */
  caveat(text: string): void {
    if (!this.state.caveats.has(text)) this.emit({ type: 'notice', level: 'warning', text, isCaveat: true });
  }

  inform(text: string): void {
    this.emit({ type: 'notice', level: 'info', text });
  }

  attemptKey(serial: number): string {
    return `${this.id}/${serial}`;
  }

  /** Puts the journal back if a worker has deleted it, and gets it onto the disk. */
  secure(): void {
    if (!this.#journal.isInPlace()) {
      this.store.prepare();
      this.#journal.restore();
    }
    this.#journal.flush();
  }

  finish(ending: Ending): void {
    this.emit({ type: 'run_finished', ...ending });
    // A worker may have deleted the folder's .gitignore after the journal was last put back.
    this.store.prepare();
    this.secure();
    this.store.saveOutcome(this.id, {
      ...ending,
      attempts: this.state.attempts,
      resolved: [...this.state.targets.values()].filter(({ by_loop }) => by_loop).length,
      finished_at: new Date().toISOString(),
    });
  }

  close(): void {
    this.#journal.close();
  }
}
