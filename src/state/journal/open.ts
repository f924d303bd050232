import type { Store } from '../store.ts';
import { JOURNAL_VERSION, type RunOpening } from './events.ts';
import { replayJournal } from './replay.ts';
import { RunState } from './state.ts';
import { Journal, type RunListener } from './writer.ts';

export interface Unfinished {
  id: string;
  state: RunState;
}

/** The newest run that a crash or a signal left half done, of those that `isSameJob` accepts. */
export async function findUnfinished(
  store: Store,
  isSameJob: (opening: RunOpening) => boolean,
): Promise<Unfinished | undefined> {
  for (const id of store.runs().reverse()) {
    if (store.outcome(id)) continue;
    const state = await replayJournal(store.journalPath(id));
    if (state.opening && isSameJob(state.opening) && !state.ending?.isFinal) return { id, state };
  }
  return undefined;
}

/** Starts a run's journal, or carries on with that of `unfinished`. */
export function openJournal(
  store: Store,
  opening: Omit<RunOpening, 'version' | 'run' | 'loop'>,
  unfinished: Unfinished | undefined,
  onEvent?: RunListener,
): Journal {
  const journal = new Journal(store, unfinished?.id ?? store.newRunId(), unfinished?.state ?? new RunState(), onEvent);
  const type = unfinished ? 'run_resumed' : 'run_started';
  journal.emit({ type, version: JOURNAL_VERSION, run: journal.id, loop: store.name, ...opening });
  store.prune(journal.id);
  return journal;
}
