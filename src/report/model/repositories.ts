import { knownRepositories, type LoopRepository } from '../../spec/repositories.ts';
import { roundedCost } from '../../state/attempt-result.ts';
import { liveRun } from '../../state/lock-file.ts';
import { Store } from '../../state/store.ts';
import { readVisits } from '../../state/visits.ts';
import { expectedError, messageOf } from '../../sys/errors.ts';
import { sumOf } from '../../sys/sum.ts';
import { withRepo } from '../command-line.ts';
import type { Fix, LoopReport, Need, RepositoryRow, RunSummary, Suggestion, TargetHistory } from '../schema.ts';
import { Attempts } from './attempts.ts';
import { groupFailures } from './failures.ts';
import { needOfRefusal, needsAttention, nextSteps } from './needs.ts';
import { readRun } from './read-run.ts';

type Part = { name: string; report: LoopReport; row: RepositoryRow };

const costOf = (items: { cost_usd: number | null }[]): number | null =>
  items.some(({ cost_usd }) => cost_usd !== null) ? roundedCost(sumOf(items, ({ cost_usd }) => cost_usd)) : null;

const isInReview = ({ status, pull_request, held }: TargetHistory): boolean =>
  status === 'waiting' && pull_request !== undefined && !held;

const narrowed = (suggestions: Suggestion[], name: string): Suggestion[] =>
  suggestions.map((each) => ({ ...each, command: withRepo(each.command, name) }));

/** Has each command that a report suggests name the repository that it is of. */
export function reportOfOne(report: LoopReport, name: string): LoopReport {
  for (const each of [...report.needs_person, ...report.targets, ...report.earlier_targets])
    each.commands &&= narrowed(each.commands, name);
  return { ...report, name: `${report.name}, in ${name}`, next: narrowed(report.next, name) };
}

function rowOf({ name, source, isDropped }: LoopRepository, report: LoopReport): RepositoryRow {
  const { run, standing, targets, history } = report;
  const trouble = report.needs_person.find(({ target }) => target === null);
  const inReview = targets.filter(isInReview);
  const fixed = report.fixed.length + report.fixed_earlier.length;
  const left = standing && !isDropped ? standing : undefined;
  const unproposed = left && left.to_do + left.needs_person - inReview.length;
  const hasProgressed = targets.some(({ attempts }) => attempts.some(({ outcome }) => outcome === 'progressed'));
  const is_half_migrated = Boolean(unproposed) && (fixed + inReview.length > 0 || hasProgressed);
  const states: [RepositoryRow['state'], unknown][] = [
    ['no longer listed', isDropped],
    ['paused', trouble?.kind === 'paused'],
    ['cut short', trouble?.kind === 'cut short'],
    ['failed', trouble],
    ['running', run?.exit === null],
    ['not started', !left],
    ['half migrated', is_half_migrated],
    ['needs a person', left?.needs_person],
    ['to do', unproposed],
    ['in review', inReview.length],
  ];
  return {
    name,
    source,
    state: states.find(([, holds]) => holds)?.[0] ?? 'done',
    is_half_migrated,
    reason: trouble?.why ?? run?.reason ?? null,
    fixed,
    in_review: left ? inReview.length : null,
    to_do: left ? left.to_do - inReview.length : null,
    needs_person: left?.needs_person ?? null,
    findings: left?.findings ?? null,
    pull_requests: [...new Set(inReview.flatMap(({ pull_request }) => pull_request ?? []))],
    cost_usd: costOf(history),
  };
}

/** The run of the whole, with the figures of the repositories' runs that were part of it. */
function summaryOf(own: RunSummary, runs: RunSummary[], parts: Part[], fixed: number): RunSummary {
  const total = (amountOf: (run: RunSummary) => number): number => sumOf(runs, amountOf);
  const now = (key: keyof RunSummary['counts']): number => sumOf(parts, ({ report }) => report.run?.counts[key]);
  return {
    ...own,
    rounds: Math.max(0, ...runs.map(({ rounds }) => rounds)),
    attempts: total((run) => run.attempts),
    attempts_ms: total((run) => run.attempts_ms),
    time_split: {
      workers_ms: total((run) => run.time_split.workers_ms),
      tests_ms: total((run) => run.time_split.tests_ms),
      discovery_ms: total((run) => run.time_split.discovery_ms),
    },
    cost_usd: costOf(runs),
    input_tokens: total((run) => run.input_tokens),
    output_tokens: total((run) => run.output_tokens),
    counts: {
      fixed,
      went_away: now('went_away'),
      open: now('open'),
      waiting: now('waiting'),
      stuck: now('stuck'),
      blocked: now('blocked'),
    },
  };
}

/** Adds to `blank` the reports of a loop's repositories, as one. A target is named `REPOSITORY: ID` in it. */
export async function reportOfWhole(
  store: Store,
  blank: LoopReport,
  loopArgument: string,
  reportOf: (store: Store) => Promise<LoopReport>,
): Promise<LoopReport> {
  const visits = readVisits(store);
  const parts: Part[] = [];
  for (const repository of knownRepositories(store.root, store.name)) {
    const { name, key, root } = repository;
    const own = new Store(root, store.name, { repository: name });
    let failure = liveRun(own) ? undefined : visits.get(key)?.failure;
    // A damaged journal in one must not hide the others.
    const report = await reportOf(own).catch((error: unknown) => {
      if (!expectedError(error)) throw error;
      failure = { reason: messageOf(error), finished_at: blank.generated_at };
      return { ...blank };
    });
    if (failure) {
      const commands = narrowed(needOfRefusal(failure, loopArgument).commands, name);
      const need: Need = { target: null, kind: 'failed', why: failure.reason, commands };
      report.needs_person = [need, ...report.needs_person.filter(({ target }) => target !== null)];
    }
    parts.push({ name, report, row: rowOf(repository, report) });
  }
  const [repositories, newest, refusal] = [parts.map(({ row }) => row), store.runs().at(-1), store.refusal()];
  const refused = refusal ? [needOfRefusal(refusal, loopArgument)] : [];
  if (newest === undefined) return { ...blank, needs_person: refused, repositories };

  const reading = await readRun(store, newest, new Attempts(store), liveRun(store) !== undefined);
  const context = { ...reading, store, loopArgument };
  const { summary, state } = reading;
  const listed = parts.filter(({ row }) => row.state !== 'no longer listed');
  const isOfThisRun = (run: RunSummary): boolean => (run.last_seen_at ?? '') >= (summary.started_at ?? '');
  const runsOf = ({ run, earlier_runs }: LoopReport): RunSummary[] =>
    [run ?? [], earlier_runs].flat().filter(isOfThisRun);
  const fixes = (isNew: boolean): Fix[] =>
    parts.flatMap(({ name, report }) => {
      const ids = new Set(runsOf(report).map(({ id }) => id));
      const own = [...report.fixed, ...report.fixed_earlier].filter(({ run }) => ids.has(run) === isNew);
      return own.map((fix) => ({ ...fix, id: `${name}: ${fix.id}` }));
    });
  const named = (from: Part[], key: 'targets' | 'earlier_targets'): TargetHistory[] =>
    from.flatMap(({ name, report }) => report[key].map((target) => ({ ...target, id: `${name}: ${target.id}` })));
  // How a run that has finished ended is told by its repositories, and one that was paused or cut short took them along.
  const ofWhole = summary.state === 'finished' ? [] : needsAttention(context, []);
  const needs = listed.flatMap(({ name, report }) =>
    report.needs_person
      .filter(({ kind }) => kind !== ofWhole[0]?.kind)
      .map((need) => ({ ...need, repository: name, target: need.target && `${name}: ${need.target}` })),
  );
  const [fixed, targets] = [fixes(true), named(listed, 'targets')];
  const runs = parts.flatMap(({ report }) => runsOf(report));
  const numbers = listed.flatMap(({ name, report }) =>
    (report.numbers ?? []).map((each) => ({ ...each, name: `${name}: ${each.name}` })),
  );
  const hasFindings = repositories.some(({ findings }) => findings !== null);
  return {
    ...blank,
    name: state.opening?.answers?.loop_name ?? blank.name,
    goal: state.opening?.answers?.goal ?? null,
    repositories,
    standing: {
      needs_person: sumOf(repositories, (row) => row.needs_person),
      to_do: sumOf(repositories, (row) => row.to_do) + sumOf(repositories, (row) => row.in_review),
      findings: hasFindings ? sumOf(repositories, (row) => row.findings) : null,
      is_last_known: refusal !== undefined || listed.some(({ report }) => report.standing?.is_last_known),
      covered: null,
    },
    run: summaryOf(summary, runs, listed, fixed.length),
    needs_person: [
      ...refused,
      ...ofWhole,
      ...needs.sort((a, b) => Number(b.target === null) - Number(a.target === null)),
    ],
    next: nextSteps(context),
    ...(numbers.length > 0 && { numbers }),
    fixed,
    fixed_earlier: fixes(false),
    went_away: listed.flatMap(({ name, report }) => report.went_away.map((id) => `${name}: ${id}`)),
    failures: groupFailures(targets, ...runs.map(({ id }) => id)),
    targets,
    earlier_targets: named(parts, 'earlier_targets'),
    warnings: reading.warnings,
  };
}
