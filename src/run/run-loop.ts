import { relative } from 'node:path';
import type { Ending, RunOpening } from '../journal/events.ts';
import { findUnfinished, openJournal } from '../journal/open.ts';
import { Store } from '../journal/store.ts';
import type { Loop } from '../spec/loop.ts';
import type { WorkerHandle } from './choose-worker.ts';
import { endingFor, host } from './control/host.ts';
import { Lock } from './control/lock.ts';
import { closeRun, type Defer, openRun, upkeepOf } from './lifecycle.ts';
import { recoverAttempts, recoverVerdicts, rejoinAttempts } from './recovery.ts';
import { freeze } from './replan/assess.ts';
import { replanLive } from './replan/live.ts';
import { planToRun } from './replan/on-resume.ts';
import { runDiagnostic } from './rounds/diagnostic.ts';
import { runFinalProxy } from './rounds/local-proxy.ts';
import { runRounds } from './rounds/rounds.ts';
import type { Run } from './rounds/run.ts';
import { type RunReport, runReport } from './run-report.ts';
import { jobFlags, type RunOptions, settingsFor } from './settings.ts';
import { requireSameFleet, workerHandleFor } from './worker-handle.ts';

async function execute(
  run: Run,
  lock: Lock,
  crew: WorkerHandle | undefined,
  options: RunOptions,
  wasRemote: boolean,
): Promise<Ending> {
  const { journal, controls, settings } = run;
  const onReplan = (dryRun: boolean) => replanLive(run, crew, options, dryRun);
  const ending = await host(
    { lock, journal, controls, signal: options.signal, onHeartbeat: upkeepOf(run), onReplan },
    async () => {
      if (!crew || settings.writeMode === 'diagnostic_only')
        return runFinalProxy(run, await runDiagnostic(run, crew?.worker));
      if (wasRemote) await rejoinAttempts(run, crew.worker);
      recoverAttempts(journal, lock);
      recoverVerdicts(run);
      return runFinalProxy(run, await runRounds(run, crew.worker));
    },
  );
  try {
    closeRun(run, ending);
    return ending;
  } catch (error) {
    // What could not be written down stays unfinished, so the same command carries on.
    return endingFor(error);
  }
}

async function startAndRun(loop: Loop, options: RunOptions, defer: Defer): Promise<RunReport> {
  const { writeMode, stateFile } = settingsFor(loop, options);
  const store = new Store(loop.root, loop.spec.loop_slug);
  const takeLock = async (): Promise<Lock> => {
    const taken = await Lock.acquire(store);
    defer(() => taken.release());
    return taken;
  };
  // A refusal writes nothing, so a loop that has never run gets its folder only after the last reason to refuse.
  const earlyLock = store.runs().length > 0 ? await takeLock() : undefined;

  const job = { write_mode: writeMode, state_file: relative(loop.root, stateFile) };
  const isSameJob = (earlier: RunOpening): boolean =>
    earlier.write_mode === writeMode && earlier.state_file === job.state_file;
  const unfinished = writeMode === 'worker_owned_writes' ? await findUnfinished(store, isSameJob) : undefined;
  if (unfinished) requireSameFleet(unfinished.state, options);
  const wasRemote = unfinished?.state.opening?.fleet !== undefined;
  const { plan, change } = await planToRun(loop, store, unfinished, options);
  const settings = settingsFor(plan.loop, { ...options, writeMode });
  const warnings = [...plan.warnings];
  let warn = (text: string): void => void warnings.push(text);
  const crew = await workerHandleFor(plan, settings, options, (text) => warn(text));
  defer(() => crew?.worker.close?.());
  const lock = earlyLock ?? (await takeLock());

  const fleet =
    options.temporal === undefined ? undefined : { address: options.temporal, task_queue: options.taskQueue };
  const journal = openJournal(
    store,
    { ...job, max_rounds: settings.maxRounds, flags: jobFlags(options), fleet, ...freeze(plan) },
    unfinished,
    options.onEvent,
  );
  defer(() => journal.close());
  if (change) journal.emit({ type: 'replanned', change, ...freeze(plan) });
  warn = (text) => journal.warn(text);
  warnings.forEach(warn);
  const ending = await execute(openRun(plan.loop, settings, journal, defer), lock, crew, options, wasRemote);
  return runReport(store.name, writeMode, journal.state, ending);
}

/**
 * Runs a loop to its end. It throws when it refuses to start; once it has, every ending is in the report.
 * Call `closeShells` when the program has no more loops to run.
 */
export async function runLoop(loop: Loop, options: RunOptions = {}): Promise<RunReport> {
  const cleanUps: (() => unknown)[] = [];
  try {
    // A replan changes the run's spec, which must not be the caller's.
    return await startAndRun({ ...loop, spec: { ...loop.spec } }, options, (cleanUp) => cleanUps.push(cleanUp));
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
