import { readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Loop } from '../../spec/loop.ts';
import type { RunListener } from '../../state/journal/writer.ts';
import { liveRun } from '../../state/lock-file.ts';
import { Store } from '../../state/store.ts';
import { EXIT, UsageError } from '../../sys/errors.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { sumOf } from '../../sys/sum.ts';
import type { BriefRenderer } from '../../work/workers/replaceable.ts';
import { withLikelyIsolation } from '../decide-isolation.ts';
import { runLoop } from '../run-loop.ts';
import type { RunReport, TargetReport } from '../run-report.ts';
import type { RunFlags } from '../settings.ts';
import { type RunOptions, settingsFor } from '../settings.ts';
import { type Estimate, estimate, type Measurements, type TimedAttempt } from './estimate.ts';

export const DEFAULT_COUNT = 3;

export interface PilotFlags
  extends Pick<RunFlags, 'worker' | 'agent' | 'only' | 'stateFile' | 'cwd' | 'repo' | 'signal'> {
  /** The targets to try. The default is 3. */
  count?: number;
}

export type PilotOptions = PilotFlags & Pick<RunOptions, 'onEvent' | 'shared'>;

/** What `pilot --json` prints. */
export interface PilotReport extends Pick<RunReport, 'numbers'> {
  loop: string;
  exit: number;
  reason: string;
  /** Those that were tried. A `resolved` one would have been fixed. */
  targets: Omit<TargetReport, 'commit'>[];
  /** All that passed the gates, and the file that it is kept in, relative to the root. */
  diff: string;
  patch: string | null;
  cost_usd: number;
  estimate: Estimate | null;
  /** With `runtime.repositories`: those that were tried, each with its own patch. */
  repositories?: (Omit<PilotReport, 'loop' | 'repositories'> & { name: string; root: string })[];
}

/** Times the attempts, and the run outside them. */
class Stopwatch {
  readonly samples: TimedAttempt[] = [];
  overheadMs = 0;
  readonly #active = new Map<number, TimedAttempt>();
  #lastAt?: number;

  readonly onEvent: RunListener = (event, state) => {
    if (!('at' in event)) return;
    const passed = event.at - (this.#lastAt ?? event.at);
    this.#lastAt = event.at;
    if (this.#active.size === 0) this.overheadMs += passed;
    for (const sample of this.#active.values()) {
      if (sample.queuedMs === undefined) sample.ms += passed;
      else sample.queuedMs += passed;
    }
    if (event.type === 'queued') {
      const sample = this.#active.get(state.queued.get(event.ids[0] ?? '')?.attempt ?? 0);
      if (sample) sample.queuedMs ??= 0;
    }

    if (event.type === 'attempt_started')
      this.#active.set(event.attempt, {
        rung: event.rung ?? 0,
        targets: 1 + (event.others?.length ?? 0),
        ms: 0,
        costUsd: 0,
      });
    const sample = 'attempt' in event ? this.#active.get(event.attempt) : undefined;
    if (sample && event.type === 'spent') sample.costUsd += event.cost_usd ?? 0;
    if (sample && event.type === 'attempt_finished') {
      this.#active.delete(event.attempt);
      if (event.outcome !== 'infra' && event.outcome !== 'interrupted') this.samples.push(sample);
    }
  };
}

function requireHeldBack({ spec }: Loop): void {
  const { isolation } = spec.runtime;
  if (isolation === 'worktree') return;
  const why = isolation === 'none' ? 'works in the project itself' : 'has its effect elsewhere, as by pushing';
  throw new UsageError(
    `A pilot changes nothing, and with isolation: ${isolation} the worker ${why}.\n  Put "isolation: worktree" under runtime, or try a few targets for real: create-loop run --limit ${DEFAULT_COUNT}`,
  );
}

function findingsOf(run: RunReport, tried: TargetReport[], untried: TargetReport[]): Measurements['findings'] {
  const left = (targets: TargetReport[]): number => sumOf(targets, (each) => each.finding_count);
  const cleared = Math.max(0, (run.finding_count_before ?? 0) - (run.finding_count ?? 0));
  const had = cleared + left(tried);
  return had > 0 ? { cleared, tried: had, total: had + left(untried) } : undefined;
}

/** A real run on a few targets, on a copy of the ledger, whose changes go into a patch and not onto a branch. */
export async function pilotLoop(
  loaded: Loop,
  { count = DEFAULT_COUNT, ...given }: PilotOptions,
  renderBrief: BriefRenderer,
): Promise<PilotReport> {
  const loop = await withLikelyIsolation(loaded, given.signal);
  requireHeldBack(loop);
  const store = new Store(loop.root, `.pilot-${loop.spec.loop_slug}`);
  const patch = join(store.folder, 'pilot.patch');
  const stopwatch = new Stopwatch();
  const onEvent: RunListener = (event, state) => {
    stopwatch.onEvent(event, state);
    given.onEvent?.(event, state);
  };
  const options: RunOptions = {
    ...given,
    writeMode: 'worker_owned_writes',
    limit: count,
    skipLocalCheck: true,
    pilot: { name: store.name, patch },
    onEvent,
  };
  const settings = settingsFor(loop, options);
  if (liveRun(store)) throw new UsageError(`A pilot of ${loop.spec.loop_slug} is already running. Wait for it to end.`);
  rmSync(store.folder, { recursive: true, force: true });

  const run = await runLoop(loop, options, renderBrief);
  const tried = run.targets.filter(({ attempts }) => attempts > 0);
  const untried = run.targets.filter(
    ({ attempts, status, by_loop }) => attempts === 0 && (status === 'open' || by_loop),
  );
  const { samples, overheadMs } = stopwatch;
  const fixed = tried.filter(({ by_loop }) => by_loop).length;
  const findings = findingsOf(run, tried, untried);
  const diff = unlessGone(() => readFileSync(patch, 'utf8'));
  // A target that stays stuck is a result of the pilot, and no failure of it.
  const hasMeasured = samples.length > 0 && (run.exit === EXIT.needsPerson || run.exit === EXIT.unfinished);
  return {
    loop: loop.spec.loop_slug,
    exit: hasMeasured ? EXIT.done : run.exit,
    reason: run.reason,
    targets: tried.map(({ commit: _, ...target }) => target),
    numbers: run.numbers,
    diff: diff ?? '',
    patch: diff === undefined ? null : relative(loop.root, patch),
    cost_usd: run.cost_usd,
    estimate:
      estimate(
        { samples, overheadMs, tried: tried.length, fixed, findings, total: tried.length + untried.length },
        settings,
      ) ?? null,
  };
}
