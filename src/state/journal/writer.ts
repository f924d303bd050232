import { EXIT } from '../../sys/errors.ts';
import { AppendFile } from '../../sys/files/append-file.ts';
import { toJson } from '../../sys/text/json.ts';
import type { Store } from '../store.ts';
import type { Ending, JournalEntry, PassingEvent, RunEvent } from './events.ts';
import { appendHistory, rowOf } from './history.ts';
import { HistoryPart } from './history-part.ts';
import type { RunState } from './state.ts';

export type RunListener = (event: JournalEntry | PassingEvent, state: RunState) => void;

/** Where a run's events go: to the journal first, so that nothing is acted on that a crash would forget. */
export class Journal {
  readonly store: Store;
  /** A watching run takes a new one whenever its journal is started anew. */
  id: string;
  readonly state: RunState;
  #journal: AppendFile;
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

  /** Adds to the history what has happened since its last row. Without `ending`, the run goes on. */
  record(ending?: Ending): void {
    this.store.prepare();
    appendHistory(this.store, [rowOf(this.id, this.state, this.state.part, ending ? 'finished' : 'watching', ending)]);
    this.emit({ type: 'recorded' });
  }

  get size(): number {
    return this.#journal.size();
  }

  /** Goes on in a new journal that starts with `events`, so that the old one can be pruned. The state keeps counting from the first. */
  startAnew(events: (id: string) => RunEvent[]): void {
    const id = this.store.newRunId();
    const ending = { exit: EXIT.unfinished, reason: `It went on watching as run ${id}.` };
    const next = new AppendFile(this.store.journalPath(id));
    next.append(
      events(id)
        .map((event) => toJson({ at: Date.now(), ...event }))
        .join('\n'),
    );
    next.flush();
    this.#journal.append(toJson({ at: Date.now(), type: 'run_finished', ...ending, continued_in: id }));
    this.#saveOutcome(ending);
    this.#journal.close();
    [this.id, this.#journal] = [id, next];
    this.state.part = new HistoryPart(0, this.state.totals);
    this.store.prune(id);
  }

  finish(ending: Ending): void {
    this.emit({ type: 'run_finished', ...ending });
    this.#saveOutcome(ending);
  }

  #saveOutcome(ending: Ending): void {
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
