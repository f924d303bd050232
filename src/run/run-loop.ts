import { relative } from 'node:path';
import { EXIT } from '../errors.ts';
import { copyOfLedger } from '../ledger/copy.ts';
import { Ledger } from '../ledger/ledger.ts';
import { Trail } from '../ledger/trail.ts';
import type { Loop } from '../spec/loop.ts';
import { formatDuration } from '../text/duration.ts';
import { oneLine } from '../text/phrases.ts';
import { chooseDiagnostician, chooseWorker } from '../workers/choose.ts';
import type { Worker } from '../workers/worker.ts';
import { Controls } from './control/controls.ts';
import { endingFor, host, isSuspension } from './control/host.ts';
import { Lock } from './control/lock.ts';
import type { Ending, RunOpening } from './record/events.ts';
import { findUnfinished, openRecorder } from './record/open.ts';
import { Performer } from './record/perform.ts';
import { Store } from './record/store.ts';
import { handOver, recoverAttempts, recoverVerdicts } from './recovery.ts';
import { runDiagnostic } from './rounds/diagnostic.ts';
import { checkLocally } from './rounds/local-proxy.ts';
import { runRounds } from './rounds/rounds.ts';
import type { Run } from './rounds/run.ts';
import { addTrailRow, closeRound } from './rounds/trail-rows.ts';
import { type RunReport, runReport } from './run-report.ts';
import { type RunOptions, type Settings, settingsFor } from './settings.ts';

type Defer = (cleanUp: () => unknown) => void;

/** Opens the journal, the ledger and the trail, for a new run or for the one that was left half done. */
async function openRun(loop: Loop, store: Store, settings: Settings, options: RunOptions, defer: Defer): Promise<Run> {
  const mayWrite = settings.writeMode === 'worker_owned_writes';
  const ledgerName = relative(loop.root, settings.stateFile);
  const opening = {
    write_mode: settings.writeMode,
    state_file: ledgerName,
    max_rounds: settings.maxRounds,
    answers: loop.answers,
  };
  const isSameJob = (earlier: RunOpening): boolean =>
    earlier.write_mode === opening.write_mode && earlier.state_file === ledgerName;
  const recorder = openRecorder(
    store,
    opening,
    mayWrite ? await findUnfinished(store, isSameJob) : undefined,
    options.onEvent,
  );
  defer(() => recorder.close());

  const stateFile = mayWrite ? settings.stateFile : copyOfLedger(settings.stateFile);
  const ledger = new Ledger(stateFile, loop, (warning) => recorder.warn(warning.replace(stateFile, ledgerName)));
  defer(() => ledger.close());
  const trail = new Trail(loop.root, store.name);
  defer(() => trail.close());
  const controls = new Controls(recorder, 'round');
  const performer = new Performer(recorder, controls);
  const list = { targets: new Map(), takenAt: 0 };
  return { loop, settings, recorder, controls, performer, ledger, trail, stateFile, list, announced: new Set() };
}

/** Upkeep for each heartbeat: the ledger stays in place, and `max_duration` is held to. */
function upkeepOf(run: Run): () => void {
  const startedAt = Date.now() - run.recorder.state.elapsedMs;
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

function closeRun(run: Run, ending: Ending): void {
  const { recorder, settings } = run;
  recorder.secure();
  run.ledger.refresh();
  if (isSuspension(ending)) {
    recorder.emit({ type: 'run_suspended', ...ending });
    return;
  }
  if (settings.writeMode === 'worker_owned_writes') {
    handOver(run);
    if (recorder.state.round.number === 0) addTrailRow(run, 'start', 'started no round', oneLine(ending.reason, 300));
    closeRound(run, oneLine(ending.reason, 300));
  }
  for (const id of ending.exit === EXIT.failed ? [] : (settings.only ?? [])) {
    if (!recorder.state.targets.has(id)) recorder.warn(`--only ${oneLine(id)}: discovery does not list that target.`);
  }
  recorder.finish(ending);
}

async function carryOut(run: Run, lock: Lock, worker: Worker | undefined, signal?: AbortSignal): Promise<Ending> {
  const { recorder, controls } = run;
  const ending = await host({ lock, recorder, controls, signal, onHeartbeat: upkeepOf(run) }, async () => {
    if (!worker || run.settings.writeMode === 'diagnostic_only')
      return checkLocally(run, await runDiagnostic(run, worker));
    recoverAttempts(recorder, lock);
    recoverVerdicts(run);
    return checkLocally(run, await runRounds(run, worker));
  });
  try {
    closeRun(run, ending);
    return ending;
  } catch (error) {
    // What could not be written down stays unfinished, so the same command carries on.
    return endingFor(error);
  }
}

/**
 * Runs a loop to its end. It throws when it refuses to start; once it has, every ending is in the report.
 * Call `closeShells` when the program has no more loops to run.
 */
export async function runLoop(loop: Loop, options: RunOptions = {}): Promise<RunReport> {
  const settings = settingsFor(loop, options);
  const warnings: string[] = [];
  const choice = { ...options, warn: (warning: string) => warnings.push(warning) };
  const choose = options.diagnose ? chooseDiagnostician : chooseWorker;
  const worker = options.diagnose || settings.writeMode === 'worker_owned_writes' ? choose(loop, choice) : undefined;
  await worker?.check?.();
  const store = new Store(loop.root, loop.spec.loop_slug);
  const lock = await Lock.acquire(store);
  const cleanUps: (() => unknown)[] = [() => lock.release(), () => worker?.close?.()];
  try {
    const run = await openRun(loop, store, settings, options, (cleanUp) => cleanUps.push(cleanUp));
    for (const warning of warnings) run.recorder.warn(warning);
    const ending = await carryOut(run, lock, worker, options.signal);
    return runReport(store.name, settings.writeMode, run.recorder.state, ending);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
