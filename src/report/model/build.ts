import type { TargetStatus } from '../../state/journal/events.ts';
import { countsOf, queueOf } from '../../state/journal/progress.ts';
import { Standings } from '../../state/ledger/standings.ts';
import { isAlive, lockFiles } from '../../state/lock-file.ts';
import { type StatusReport, statusOf } from '../../state/status.ts';
import type { Store } from '../../state/store.ts';
import { UsageError } from '../../sys/errors.ts';
import { sumOf } from '../../sys/sum.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { commandLine } from '../command-line.ts';
import type { AttemptSummary, Fix, LoopReport, TargetHistory } from '../schema.ts';
import type { Attempts } from './attempts.ts';
import { addChanges } from './changes.ts';
import { applyDecisions } from './decisions.ts';
import { groupFailures } from './failures.ts';
import { KeptRuns, trackFixes } from './kept-runs.ts';
import { addLogs, findLogs } from './log-tails.ts';
import { needOfRefusal, needsAttention, nextSteps } from './needs.ts';
import { numberHistories } from './numbers.ts';
import { fixesIn, historyOf, ledgerAt, withUndone } from './past.ts';
import { reportOfOne, reportOfWhole } from './repositories.ts';
import { sharesBy } from './shares.ts';
import type { KnownTarget } from './standing.ts';
import { fixCommands, type RunContext } from './suggestions.ts';

export interface ReportOptions {
  /** The id of a kept run. By default, the newest. */
  run?: string;
  /** The slug or the spec's path that suggested commands name the loop by. */
  loopArgument?: string;
  /** Leaves out logs and diffs, which take longest to read. */
  isBrief?: boolean;
}

const STATUS_ORDER: TargetStatus[] = ['blocked', 'stuck', 'open', 'waiting', 'resolved'];

const urgency = (target: KnownTarget): number =>
  target.held ? STATUS_ORDER.indexOf('stuck') : STATUS_ORDER.indexOf(target.status) + Number(target.by_loop === false);

/** One, if the run that knew has been pruned. */
const findingsBeforeFix = (attempts: AttemptSummary[]): number =>
  attempts.find(({ commit }) => commit)?.findings_before ?? 1;

function noRun({ name }: Store, loopArgument: string): LoopReport {
  return {
    loop: name,
    name,
    goal: null,
    generated_at: new Date().toISOString(),
    standing: null,
    history: [],
    run: null,
    needs_person: [],
    next: [{ purpose: 'Start it', command: commandLine('run', [loopArgument]) }],
    queue: [],
    fixed: [],
    fixed_earlier: [],
    went_away: [],
    open_by_round: [],
    failures: [],
    targets: [],
    earlier_targets: [],
    by_rung: [],
    by_rule: [],
    left_out: { logs: 0, diffs: 0 },
    warnings: [],
    earlier_runs: [],
    later_runs: [],
  };
}

function historiesOf(targets: KnownTarget[], attempts: Attempts, context: RunContext): TargetHistory[] {
  return targets
    .sort((a, b) => urgency(a) - urgency(b))
    .map(({ id, status, by_loop, by_person, symptom, reason, pull_request, held }) => ({
      ...{ id, status, by_loop, by_person, symptom, reason, pull_request, held },
      commands:
        status === 'resolved' && attempts.of(id).some(({ commit }) => commit) ? fixCommands(context, id) : undefined,
      attempts: attempts.of(id),
    }));
}

async function reportOfRun(store: Store, options: ReportOptions): Promise<LoopReport> {
  const runs = store.runs();
  const { run = runs.at(-1), loopArgument = store.name } = options;
  if (run === undefined) return noRun(store, loopArgument);
  if (!runs.includes(run)) {
    const known = runs.length > 0 ? `Its kept runs are:\n  ${runs.join('\n  ')}` : 'It has not run yet.';
    throw new UsageError(`${store.name} has no run "${oneLine(run)}". ${known}`);
  }
  // Read before the journal, so that a run that ends in between is not reported as crashed.
  const live = lockFiles(store)
    .filter((lockFile) => isAlive(store, lockFile))
    .map(({ status }) => status?.run ?? runs.at(-1));

  const kept = new KeptRuns(store);
  const { attempts, fixes, loop } = kept;
  for (const id of runs.slice(0, runs.indexOf(run))) kept.add(await kept.read(id, live.includes(id)));
  const reading = await kept.read(run, live.includes(run));
  const { state, summary } = reading;

  const isLatest = options.run === undefined;
  const until = isLatest ? undefined : (summary.last_seen_at ?? undefined);
  const refusal = isLatest ? store.refusal() : undefined;
  const rows = ledgerAt(store, state, until);
  const ledger = new Standings();
  for (const row of rows) ledger.add(row);
  const undone = applyDecisions(state, rows);
  const undoneFindings = sumOf(undone, (id) => findingsBeforeFix(attempts.of(id)));
  summary.counts = countsOf(state);
  kept.add(reading);
  trackFixes(fixes, reading, attempts);

  const inLedger = fixesIn(ledger);
  const isListed = (id: string): boolean => (state.targets.get(id)?.status ?? 'resolved') !== 'resolved';
  const isUndone = ({ id }: Fix): boolean => ledger.of(id).blocked !== undefined;
  const forgotten = inLedger.filter(({ id }) => !fixes.has(id) && !isListed(id)).map(({ at: _, ...fix }) => fix);
  const fixedEarlier = [...forgotten, ...fixes.values()].filter((fix) => fix.run !== run && !isUndone(fix)).reverse();

  const context = { ...reading, store, loopArgument };
  const targets = historiesOf([...state.targets.values(), ...loop.needsBeyond(state)], attempts, context);
  const earlier = fixedEarlier
    .filter(({ id }) => !state.targets.has(id))
    .map(({ id }): KnownTarget => ({ id, status: 'resolved', by_loop: true }));
  const earlierTargets = historiesOf(earlier, attempts, context);
  const all = [...targets, ...earlierTargets];
  const left_out = { logs: 0, diffs: 0 };
  findLogs(store.root, all, attempts);
  if (!options.isBrief) {
    left_out.logs = addLogs(store.root, all, attempts);
    left_out.diffs = await addChanges(store.root, all, attempts.isShared);
  }
  const byRung = sharesBy(attempts, ({ rung = 0 }) => `rung ${rung + 1}`).sort((a, b) => a.name.localeCompare(b.name));
  const { answers, prompt } = state.opening ?? {};
  return {
    loop: store.name,
    name: answers?.loop_name ?? store.name,
    goal: answers?.goal ?? prompt ?? null,
    generated_at: new Date().toISOString(),
    standing: loop.standing(refusal !== undefined, undoneFindings),
    history: withUndone(historyOf(kept.history, inLedger, until), undone.length, undoneFindings),
    run: summary,
    needs_person: [...(refusal ? [needOfRefusal(refusal, loopArgument)] : []), ...needsAttention(context, targets)],
    next: nextSteps(context),
    queue: summary.state === 'finished' ? [] : queueOf(state).map(({ ids }) => ({ targets: ids })),
    ...(state.numbers.length > 0 && { numbers: numberHistories(state, attempts) }),
    fixed: [...fixes.values()].filter((fix) => fix.run === run),
    fixed_earlier: fixedEarlier,
    went_away: targets.filter(({ status, by_loop }) => status === 'resolved' && !by_loop).map(({ id }) => id),
    open_by_round: summary.kind === 'work' ? reading.openByRound : [],
    failures: groupFailures(targets, run),
    targets,
    earlier_targets: earlierTargets,
    by_rung: byRung.some(({ name }) => name !== 'rung 1') ? byRung : [],
    by_rule: sharesBy(attempts, ({ rule }) => rule).sort((a, b) => b.tried - a.tried),
    left_out,
    warnings: reading.warnings,
    earlier_runs: kept.summaries.slice(1),
    later_runs: runs.slice(runs.indexOf(run) + 1),
  };
}

/** A run's report, as plain data. It includes earlier runs, since under cron the newest often did nothing. */
export async function buildReport(store: Store, options: ReportOptions = {}): Promise<LoopReport> {
  const { run, loopArgument = store.name } = options;
  if (store.repository) return reportOfOne(await reportOfRun(store, options), store.repository);
  if (!store.isWhole) return reportOfRun(store, options);
  if (run !== undefined) throw new UsageError('Each repository has runs of its own, so --run needs --repo NAME.');
  // The logs and diffs of many repositories would not fit, so they are left to the report of each.
  return reportOfWhole(store, noRun(store, loopArgument), loopArgument, (own) =>
    buildReport(own, { loopArgument, isBrief: true }),
  );
}

/** `statusOf`, with a row for each repository if the loop has several. */
export async function fullStatusOf(store: Store): Promise<StatusReport & Pick<LoopReport, 'repositories'>> {
  return { ...statusOf(store), ...(store.isWhole && { repositories: (await buildReport(store)).repositories }) };
}
