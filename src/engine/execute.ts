import { join, relative } from 'node:path';
import type { Measurer } from '../measure/measurer.ts';
import { inProject, type ProjectPlace } from '../spec/commands/place.ts';
import type { CommandRunner } from '../spec/commands/runner.ts';
import type { AttemptResult } from '../state/attempt-result.ts';
import type { Ending } from '../state/journal/events.ts';
import type { Journal } from '../state/journal/writer.ts';
import { KeptRecords } from '../state/kept-records.ts';
import { copyOfLedger } from '../state/ledger/copy.ts';
import { Ledger } from '../state/ledger/ledger.ts';
import { Trail } from '../state/ledger/trail.ts';
import type { Lock } from '../state/lock.ts';
import type { Defer } from '../sys/defer.ts';
import type { Attempt } from '../work/attempt.ts';
import { loadPlan } from '../work/workers/plan.ts';
import { projectMeasurer } from '../workspace/project-measurer.ts';
import { openThrowawayProject } from '../workspace/throwaway-project.ts';
import { Attempts } from './attempts/attempt.ts';
import type { WorkerHandle } from './choose-worker.ts';
import { closeRun } from './closing.ts';
import { Controls } from './control/controls.ts';
import { endingFor, host } from './control/host.ts';
import { recoverAttempts, recoverVerdicts } from './control/recovery.ts';
import type { ControlReply } from './control/requests.ts';
import type { CurrentPlan } from './current-plan.ts';
import { decidingIsolation, NeedsCheckouts } from './decide-isolation.ts';
import { compareStartWithEnd } from './numbers/start-and-end.ts';
import type { Pipeline } from './pipeline.ts';
import { replanLive } from './replan/live.ts';
import { runDiagnostic } from './rounds/diagnostic.ts';
import { withFinalTests } from './rounds/final-tests.ts';
import { OutageDetector } from './rounds/outage-detector.ts';
import { RateLimit } from './rounds/rate.ts';
import type { RunOptions } from './settings.ts';
import { makeAttempt, runRounds } from './stages.ts';
import { makePersonsAttempt } from './takeover/attempt.ts';
import { runTakeover } from './takeover/flow.ts';
import { TargetCommands } from './target-commands.ts';
import { TargetList } from './target-list.ts';
import { Notifier } from './verdicts/notifier.ts';
import { Observer } from './verdicts/observe.ts';
import { Surveyor } from './verdicts/survey.ts';

/** A run that has passed every reason to refuse it. */
export interface AdmittedRun {
  plan: CurrentPlan;
  runner: CommandRunner;
  lock: Lock;
  journal: Journal;
  /** Undefined for a run that only looks. */
  handle?: WorkerHandle;
  /** Whether it carries on a run whose attempts went to Temporal. */
  wasRemote: boolean;
}

interface OpenRun extends AdmittedRun {
  ledger: Ledger;
  trail: Trail;
  controls: Controls;
  measurer: Measurer;
  place: () => Promise<ProjectPlace>;
  pipeline?: Pipeline;
}

/** Discovers, works and judges until something ends the run. */
async function play({
  plan,
  runner,
  lock,
  journal,
  wasRemote,
  ledger,
  trail,
  controls,
  measurer,
  place,
  pipeline,
}: OpenRun): Promise<Ending> {
  const landing = pipeline?.landing;
  const commands = new TargetCommands(plan, runner, journal.state, ledger, place);
  const list = new TargetList(plan, measurer, journal, ledger.path, landing?.destination.delivery);
  const observer = new Observer(plan, commands, measurer, journal, controls.signal);
  const notifier = new Notifier(plan, commands, ledger, journal);
  const records = new KeptRecords(runner, plan.settings.stateFile, ledger.path !== plan.settings.stateFile);
  const surveyor = new Surveyor({ plan, journal, ledger, records, controls, list, observer, notifier });
  const make = (attempt: Attempt, through: Pipeline): Promise<AttemptResult> =>
    attempt.person ? makePersonsAttempt(attempt, through, journal, ledger) : makeAttempt(attempt, through);
  const attempts =
    pipeline && new Attempts({ plan, pipeline, make, runner, commands, list, ledger, records, journal, controls });
  if (!attempts || plan.settings.writeMode === 'diagnostic_only')
    return runDiagnostic({ plan, journal, controls, list, surveyor, commands, runner }, trail, attempts);

  const outages = new OutageDetector(journal, ledger.standings, commands);
  const rateLimit = new RateLimit(journal.store);
  const uses = { plan, journal, ledger, controls, list, surveyor, notifier, attempts, outages, rateLimit, landing };
  const { takeover } = plan.settings;
  if (takeover) {
    // What a dead run has left is for that run to read, unless it was this takeover.
    if (journal.state.active.size > 0) recoverAttempts(journal, lock, runner.secrets);
    recoverVerdicts(journal, ledger.standings);
    return runTakeover(uses, trail, takeover.id);
  }

  if (wasRemote) await attempts.rejoin();
  runner.temp.keepAfterCrash();
  recoverAttempts(journal, lock, runner.secrets, { lands: plan.spec.runtime.isolation === 'worktree' });
  recoverVerdicts(journal, ledger.standings);
  return runRounds(uses, trail);
}

/** A diagnostic run or a pilot gets a copy of the ledger. */
function openLedger({ plan: { loop, settings }, runner, journal }: AdmittedRun): Ledger {
  const { stateFile, writeMode } = settings;
  const path =
    writeMode === 'worker_owned_writes' && !settings.isPilot ? stateFile : copyOfLedger(stateFile, runner.temp);
  return new Ledger(path, loop, (warning) => journal.warn(warning.replace(path, relative(loop.root, stateFile))));
}

/** A diagnostic run's evidence, `verify` and tests get a throwaway project, which is made when first needed. */
function placeOfProject({ plan, runner }: AdmittedRun, signal: AbortSignal): () => Promise<ProjectPlace> {
  const { writeMode, stateFile: ledgerPath } = plan.settings;
  if (writeMode !== 'diagnostic_only') return async () => inProject(plan.loop.root);
  let place: Promise<ProjectPlace> | undefined;
  return () => (place ??= openThrowawayProject(plan.loop, runner, { ledgerPath, signal }));
}

/** Takes an admitted run to its end, and writes that down. */
export async function execute(run: AdmittedRun, options: RunOptions, defer: Defer): Promise<Ending> {
  const { plan, runner, lock, journal, handle } = run;
  const ledger = openLedger(run);
  defer(() => ledger.close());
  // A loop that visits a repository leaves nothing in it that git would show.
  const trailRoot = join(plan.loop.root, plan.loop.repository ? '.loop' : '');
  const trail = new Trail(options.pilot ? runner.temp.newFolder('trail-') : trailRoot, plan.spec.loop_slug);
  defer(() => trail.close());
  async function openPipeline(): Promise<Pipeline | undefined> {
    const opened = handle && { worker: handle.worker, ...(await handle.openIsolation(journal, ledger)) };
    // A takeover clears nothing away, as an unfinished run may still need it.
    if (!plan.settings.takeover) defer(() => opened?.landing?.close());
    return opened;
  }
  let pipeline = await openPipeline();
  const controls = new Controls(journal, 'round');
  options.shared?.follow(controls);
  const place = placeOfProject(run, controls.signal);
  const maxDuration = (): number | undefined => (plan.settings.takeover ? undefined : plan.spec.runtime.max_duration);
  const onHeartbeat = (): void => ledger.refresh();
  const onReplan = (dryRun: boolean): Promise<ControlReply> =>
    replanLive({ plan, journal, controls, pipeline }, options, dryRun);

  async function playAndTest(): Promise<Ending> {
    const { landing, isolation } = pipeline ?? {};
    const own = isolation?.measurer && decidingIsolation(isolation.measurer, plan, runner, journal);
    const measurer = landing?.measurer ?? own ?? projectMeasurer(plan, runner, place);
    const played = await play({ ...run, ledger, trail, controls, measurer, place, pipeline });
    const { spec, settings } = plan;
    const context = { writeMode: settings.writeMode, stateFile: ledger.path };
    if (landing) await compareStartWithEnd(landing, context, controls.signal);
    const proxy = spec.local_proxy_command;
    // A pull request is tested on its own branch, and the base is not this run's doing.
    if (!proxy || settings.skipLocalCheck || landing?.destination.delivery || controls.attemptSignal.aborted)
      return played;
    return withFinalTests(played, proxy, journal, () => measurer.runTests(context, controls.signal));
  }

  const ending = await host(
    { lock, journal, controls, signal: options.signal, maxDuration, onHeartbeat, onReplan },
    () =>
      playAndTest().catch(async (error: unknown) => {
        if (!(error instanceof NeedsCheckouts)) throw error;
        // Its prompt, and what it requires of a checkout, depend on the isolation.
        await handle?.worker.adopt?.(await loadPlan(plan.loop, { frozen: journal.state.opening?.files }));
        pipeline = await openPipeline();
        return playAndTest();
      }),
  );
  try {
    const leftOver = await pipeline?.isolation.close?.();
    if (leftOver) journal.warn(leftOver);
    closeRun(ending, plan, journal, ledger, trail);
    return ending;
  } catch (error) {
    // What could not be written down stays unfinished, so the same command carries on.
    return endingFor(error);
  }
}
