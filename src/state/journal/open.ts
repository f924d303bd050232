import { oneLine } from '../../sys/text/phrases.ts';
import { fingerprintIn, loopsUnderWay } from '../checkpoint.ts';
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

/** Lets a new run go on with each `for_each` that the last run of the same job left under way, if its steps are the same. */
export async function carryOverSteps(journal: Journal, isSameJob: (opening: RunOpening) => boolean): Promise<void> {
  const { store } = journal;
  const fingerprints = journal.state.opening?.fingerprints ?? [];
  for (const run of fingerprints.length > 0 ? store.runs().reverse() : []) {
    if (!store.outcome(run)?.attempts && !store.outcome(run)?.resolved) continue;
    const { opening, checkpoints, targets } = await replayJournal(store.journalPath(run));
    if (!opening || !isSameJob(opening)) continue;
    for (const [id, steps] of checkpoints) {
      const isOpen = ['open', 'waiting'].includes(targets.get(id)?.status ?? '');
      if (!isOpen || !loopsUnderWay(steps).some(({ key }) => fingerprints.includes(fingerprintIn(key)))) continue;
      for (const { key, step, iterations, result, snapshot } of steps.values())
        journal.emit({ type: 'step', attempt: 0, id, key, step, iterations, result, snapshot });
      journal.inform(`${oneLine(id)}: carries on from where the last run left its for_each`);
    }
    return;
  }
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
