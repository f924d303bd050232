import { UsageError } from '../../errors.ts';
import type { TargetStatus } from '../../journal/events.ts';
import type { TargetState } from '../../journal/state.ts';
import type { Store } from '../../journal/store.ts';
import { isAlive, lockFiles } from '../../run/control/lock-file.ts';
import { oneLine } from '../../text/phrases.ts';
import { commandLine } from '../command-line.ts';
import type { Fix, LoopReport, RunSummary, TargetHistory } from '../schema.ts';
import { Attempts } from './attempts.ts';
import { groupFailures } from './failures.ts';
import { addLogs } from './log-tails.ts';
import { needsAttention, nextSteps } from './needs.ts';
import { type ParsedRun, readRun } from './read-run.ts';

export interface ReportOptions {
  /** The id of a kept run. By default, the newest. */
  run?: string;
  /** The slug or the spec's path that suggested commands name the loop by. */
  loopArgument?: string;
}

const STATUS_ORDER: TargetStatus[] = ['blocked', 'stuck', 'open', 'waiting', 'resolved'];

const urgency = ({ status, by_loop }: TargetState): number => STATUS_ORDER.indexOf(status) + Number(by_loop === false);

function noRun({ name }: Store, loopArgument: string): LoopReport {
  return {
    loop: name,
    name,
    goal: null,
    run: null,
    needs_person: [],
    next: [{ purpose: 'Start it', command: commandLine('run', [loopArgument]) }],
    fixed: [],
    fixed_earlier: [],
    went_away: [],
    open_by_round: [],
    failures: [],
    targets: [],
    warnings: [],
    earlier_runs: [],
    later_runs: [],
  };
}

function historiesOf({ state }: ParsedRun, attempts: Attempts): TargetHistory[] {
  return [...state.targets.values()]
    .sort((a, b) => urgency(a) - urgency(b))
    .map(({ id, status, by_loop, symptom, reason }) => ({
      id,
      status,
      by_loop,
      symptom,
      reason,
      attempts: attempts.of(id),
    }));
}

/** Updates `fixes` with one more run. A target that is listed again is no longer fixed. */
function trackFixes(fixes: Map<string, Fix>, { state, summary }: ParsedRun, attempts: Attempts): void {
  for (const { id, status, by_loop, commit } of state.targets.values()) {
    if (status !== 'resolved') fixes.delete(id);
    else if (by_loop) fixes.set(id, { id, run: summary.id, commit: commit ?? attempts.of(id).at(-1)?.commit });
  }
}

/** A run's report, as plain data. It includes earlier runs, since under cron the newest often did nothing. */
export async function buildReport(store: Store, options: ReportOptions = {}): Promise<LoopReport> {
  const runs = store.runs();
  const { run = runs.at(-1), loopArgument = store.name } = options;
  if (run === undefined) return noRun(store, loopArgument);
  if (!runs.includes(run)) {
    const kept = runs.length > 0 ? `Its kept runs are:\n  ${runs.join('\n  ')}` : 'It has not run yet.';
    throw new UsageError(`${store.name} has no run "${oneLine(run)}". ${kept}`);
  }
  // Read before the journal, so that a run that ends in between is not reported as crashed.
  const live = lockFiles(store)
    .filter(isAlive)
    .map(({ status }) => status?.run ?? runs.at(-1));

  const attempts = new Attempts(store);
  const fixes = new Map<string, Fix>();
  const earlierRuns: RunSummary[] = [];
  for (const id of runs.slice(0, runs.indexOf(run))) {
    const earlier = await readRun(store, id, attempts, live.includes(id));
    earlierRuns.unshift(earlier.summary);
    if (earlier.summary.kind === 'work') trackFixes(fixes, earlier, attempts);
    // Every `repeat` uses the same iteration ids, so attempts of different runs must not be merged.
    if (earlier.summary.kind === 'repeat') attempts.forget();
  }
  const reading = await readRun(store, run, attempts, live.includes(run));
  trackFixes(fixes, reading, attempts);

  const targets = historiesOf(reading, attempts);
  addLogs(store.root, targets, (attempt) => attempts.logPathOf(attempt));
  const context = { ...reading, store, loopArgument };
  const { answers, prompt } = reading.state.opening ?? {};
  return {
    loop: store.name,
    name: answers?.loop_name ?? store.name,
    goal: answers?.goal ?? prompt ?? null,
    run: reading.summary,
    needs_person: needsAttention(context, targets),
    next: nextSteps(context),
    fixed: [...fixes.values()].filter((fix) => fix.run === run),
    fixed_earlier: [...fixes.values()].filter((fix) => fix.run !== run).reverse(),
    went_away: targets.filter(({ status, by_loop }) => status === 'resolved' && !by_loop).map(({ id }) => id),
    open_by_round: reading.summary.kind === 'work' ? reading.openByRound : [],
    failures: groupFailures(targets, run),
    targets,
    warnings: reading.warnings,
    earlier_runs: earlierRuns,
    later_runs: runs.slice(runs.indexOf(run) + 1),
  };
}
