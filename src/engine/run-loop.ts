import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CommandRunner } from '../spec/commands/runner.ts';
import { warnings as warningsOf } from '../spec/cross-field.ts';
import { describeIsolation } from '../spec/isolation.ts';
import type { Loop } from '../spec/loop.ts';
import { formatProblems } from '../spec/problems.ts';
import type { RunOpening } from '../state/journal/events.ts';
import { forgetRefusal, recordRefusal, startHistory } from '../state/journal/history.ts';
import { carryOverSteps, findUnfinished, openJournal } from '../state/journal/open.ts';
import type { RunState } from '../state/journal/state.ts';
import { Lock } from '../state/lock.ts';
import { Store } from '../state/store.ts';
import type { Defer } from '../sys/defer.ts';
import { withCleanUps } from '../sys/defer.ts';
import { expectedError, UsageError } from '../sys/errors.ts';
import { secretsOf } from '../work/workers/needs.ts';
import type { BriefRenderer } from '../work/workers/replaceable.ts';
import { chooseWorker } from './choose-worker.ts';
import { suspendedEarly } from './control/host.ts';
import { CurrentPlan } from './current-plan.ts';
import { type AdmittedRun, execute } from './execute.ts';
import { journalTimes } from './journal-times.ts';
import { freeze } from './replan/assess.ts';
import { planToRun } from './replan/on-resume.ts';
import { type RunReport, runReport } from './run-report.ts';
import { jobFlags, type RunOptions, settingsFor } from './settings.ts';

/** Attempts that a killed run left with Temporal may still be going, so only the same queue can carry that run on. */
function requireSameFleet({ opening, active }: RunState, { temporal, taskQueue }: RunOptions): void {
  const fleet = opening?.fleet;
  if (!fleet || active.size === 0 || (temporal && taskQueue === fleet.task_queue)) return;
  const queue = fleet.task_queue ? `--task-queue ${fleet.task_queue}` : 'no --task-queue';
  throw new UsageError(
    `An unfinished run has attempts under way in Temporal.\n  Rejoin them with --temporal ${fleet.address}, and ${queue}.`,
  );
}

interface Start {
  store: Store;
  runner: CommandRunner;
  /** Takes the lock, unless that has been done. */
  lockOnce(): Promise<Lock>;
  defer: Defer;
}

/** Goes through every reason to refuse a run, and then opens its journal. */
async function admit(
  loop: Loop,
  options: RunOptions,
  renderBrief: BriefRenderer,
  { store, runner, lockOnce, defer }: Start,
): Promise<AdmittedRun> {
  const { writeMode, stateFile, takeover } = settingsFor(loop, options);
  const job = { write_mode: writeMode, state_file: relative(loop.root, stateFile), takeover };
  const isSameJob = (earlier: RunOpening): boolean =>
    earlier.write_mode === writeMode &&
    earlier.state_file === job.state_file &&
    isDeepStrictEqual(earlier.takeover, takeover);
  const unfinished = writeMode === 'worker_owned_writes' ? await findUnfinished(store, isSameJob) : undefined;
  if (unfinished) requireSameFleet(unfinished.state, options);
  const wasRemote = unfinished?.state.opening?.fleet !== undefined;
  const { plan, change } = await planToRun(loop, store, takeover ? undefined : unfinished, options);
  runner.secrets.declare(secretsOf(plan));
  const settings = settingsFor(plan.loop, { ...options, writeMode });
  const current = new CurrentPlan(plan.loop, settings);
  const source = relative('.', plan.loop.specPath);
  const warnings = [...[...warningsOf(plan.loop.spec)].map((each) => formatProblems(source, [each])), ...plan.warnings];
  let warn = (text: string): void => void warnings.push(text);
  const handle = await chooseWorker(plan, current, runner, { ...options, renderBrief, warn: (text) => warn(text) });
  defer(() => handle?.worker.close?.());
  const lock = await lockOnce();

  const fleet =
    options.temporal === undefined ? undefined : { address: options.temporal, task_queue: options.taskQueue };
  const journal = openJournal(
    store,
    {
      ...job,
      is_pilot: options.pilot && true,
      max_rounds: settings.maxRounds,
      flags: jobFlags(options),
      fleet,
      ...freeze(plan),
    },
    unfinished,
    options.onEvent,
  );
  defer(() => journal.close());
  journalTimes(runner, journal);
  if (!unfinished && writeMode === 'worker_owned_writes') await carryOverSteps(journal, isSameJob);
  const { isolationDefault } = plan.loop;
  if (isolationDefault?.isolation && writeMode === 'worker_owned_writes')
    journal.inform(describeIsolation(isolationDefault));
  if (change) journal.emit({ type: 'replanned', change, ...freeze(plan) });
  warn = (text) => journal.warn(text);
  warnings.forEach(warn);
  return { plan: current, runner, lock, journal, handle, wasRemote };
}

async function admitAndRun(
  loop: Loop,
  options: RunOptions,
  renderBrief: BriefRenderer,
  defer: Defer,
): Promise<RunReport> {
  const { writeMode } = settingsFor(loop, options);
  const store = new Store(loop.root, options.pilot?.name ?? loop.spec.loop_slug);
  const runner = new CommandRunner();
  defer(() => runner.close());
  let lock: Lock | undefined;
  const lockOnce = async (): Promise<Lock> => (lock ??= await Lock.acquire(store, runner.temp));
  defer(() => lock?.release());
  // A loop that has never run gets its folder only after the last reason to refuse.
  if (store.runs().length > 0) {
    await lockOnce();
    await startHistory(store);
  }

  const run = await admit(loop, options, renderBrief, { store, runner, lockOnce, defer }).catch((error: unknown) => {
    const refusal = expectedError(error);
    if (refusal && lock) recordRefusal(store, { exit: refusal.exitCode, reason: refusal.message });
    throw error;
  });
  forgetRefusal(store);
  const ending = await execute(run, options, defer);
  return runReport(store.name, writeMode, run.journal.state, ending);
}

/** Runs a loop to its end. It throws when it refuses to start; once it has, every ending is in the report. */
export function runLoop(loop: Loop, options: RunOptions, renderBrief: BriefRenderer): Promise<RunReport> {
  return withCleanUps((defer) => admitAndRun(loop, options, renderBrief, defer)).catch((error: unknown) => {
    if (!options.signal?.aborted || error !== options.signal.reason) throw error;
    throw suspendedEarly(error);
  });
}
