import pMap from 'p-map';
import type { Journal } from '../../journal/writer.ts';
import type { LedgerRow } from '../../ledger/rows.ts';
import type { Standings } from '../../ledger/standings.ts';
import type { Trail } from '../../ledger/trail.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Target } from '../../targets/identity.ts';
import type { Performer } from '../attempts/perform.ts';
import type { Controls } from '../control/controls.ts';
import type { Settings } from '../settings.ts';

/** The latest discovery. */
export interface List {
  targets: Map<string, Target>;
  takenAt: number;
}

/** What the parts of a run share. */
export interface Run {
  loop: Loop;
  settings: Settings;
  journal: Journal;
  controls: Controls;
  performer: Performer;
  ledger: { standings: Standings; append(row: LedgerRow): void; refresh(): void; flush(): void };
  trail: Trail;
  /** What commands get as LOOP_STATE_FILE. */
  stateFile: string;
  list: List;
  /** Targets whose `notify` has been tried in this run. */
  announced: Set<string>;
}

/** Works through `items`, `parallel` at a time. An error ends the others, and is thrown once they have ended. */
export async function inParallel<Item>(
  run: Run,
  items: Iterable<Item>,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const { controls } = run;
  const guarded = async (item: Item): Promise<void> => {
    if (!controls.signal.aborted) await work(item).catch((error) => controls.abort(error));
  };
  await pMap(items, guarded, { concurrency: run.settings.parallel });
  controls.signal.throwIfAborted();
}
