import { relative } from 'node:path';
import { EXIT } from '../errors.ts';
import type { Ending } from '../journal/events.ts';
import type { Journal } from '../journal/writer.ts';
import { copyOfLedger } from '../ledger/copy.ts';
import { Ledger } from '../ledger/ledger.ts';
import { Trail } from '../ledger/trail.ts';
import type { Loop } from '../spec/loop.ts';
import { formatDuration } from '../text/duration.ts';
import { oneLine } from '../text/phrases.ts';
import { Performer } from './attempts/perform.ts';
import { Controls } from './control/controls.ts';
import { isSuspension } from './control/host.ts';
import { handOver } from './recovery.ts';
import type { Run } from './rounds/run.ts';
import { addTrailRow, closeRound } from './rounds/trail-rows.ts';
import type { Settings } from './settings.ts';

export type Defer = (cleanUp: () => unknown) => void;

/** Opens the ledger and the trail. A diagnostic run gets a copy of the ledger. */
export function openRun(loop: Loop, settings: Settings, journal: Journal, defer: Defer): Run {
  const stateFile =
    settings.writeMode === 'worker_owned_writes' ? settings.stateFile : copyOfLedger(settings.stateFile);
  const ledger = new Ledger(stateFile, loop, (warning) =>
    journal.warn(warning.replace(stateFile, relative(loop.root, settings.stateFile))),
  );
  defer(() => ledger.close());
  const trail = new Trail(loop.root, loop.spec.loop_slug);
  defer(() => trail.close());
  const controls = new Controls(journal, 'round');
  const performer = new Performer(journal, controls);
  const list = { targets: new Map(), takenAt: 0 };
  return { loop, settings, journal, controls, performer, ledger, trail, stateFile, list, announced: new Set() };
}

/** Upkeep for each heartbeat: the ledger stays in place, and `max_duration` is held to. */
export function upkeepOf(run: Run): () => void {
  const startedAt = Date.now() - run.journal.state.elapsedMs;
  return () => {
    run.ledger.refresh();
    const limit = run.loop.spec.runtime.max_duration;
    if (limit === undefined || Date.now() - startedAt < limit) return;
    run.controls.end(
      { exit: EXIT.unfinished, reason: `It reached its max_duration of ${formatDuration(limit)}.` },
      { now: true },
    );
  };
}

export function closeRun(run: Run, ending: Ending): void {
  const { journal, settings } = run;
  journal.secure();
  run.ledger.refresh();
  if (isSuspension(ending)) {
    journal.emit({ type: 'run_suspended', ...ending });
    return;
  }
  if (settings.writeMode === 'worker_owned_writes') {
    handOver(run);
    if (journal.state.round.number === 0) addTrailRow(run, 'start', 'started no round', oneLine(ending.reason, 300));
    closeRound(run, oneLine(ending.reason, 300));
  }
  for (const id of ending.exit === EXIT.failed ? [] : (settings.only ?? [])) {
    if (!journal.state.targets.has(id)) journal.warn(`--only ${oneLine(id)}: discovery does not list that target.`);
  }
  journal.finish(ending);
}
