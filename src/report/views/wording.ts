import { EXIT } from '../../sys/errors.ts';
import { groupBy } from '../../sys/group-by.ts';
import { sumOf } from '../../sys/sum.ts';
import { formatDuration, formatTime } from '../../sys/text/duration.ts';
import { count, cutTo, printable, someOf } from '../../sys/text/phrases.ts';
import { withoutIds } from '../model/failures.ts';
import type {
  AttemptSummary,
  FailureGroup,
  LogExcerpt,
  LoopReport,
  Need,
  RoundCount,
  RunSummary,
  TargetHistory,
} from '../schema.ts';

/** A report of a loop that has run at least once. */
export type FullReport = LoopReport & { run: RunSummary };

export const hasRun = (report: LoopReport): report is FullReport => report.run !== null;

export const NO_RUN = 'It has not run yet, so there is nothing to report.';

export const number = (amount: number): string => count(amount, '', '').trimEnd();

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

export { formatTime };

/** Text with its lines kept, safe to print, and no longer than `maxLength`. */
export function clipped(text: string, maxLength: number): string {
  return cutTo(printable(text).trimEnd(), maxLength);
}

const TROUBLE: Partial<Record<Need['kind'], string>> = {
  refused: 'The last run could not start',
  halted: 'The run stopped and needs a person',
  failed: 'The run failed',
  'cut short': 'The run was cut short',
  paused: 'The run is paused',
};

export interface OpenPull {
  url: string;
  targets: number;
}

/** The pull requests that targets are waiting in. */
export function openPulls(targets: Pick<TargetHistory, 'status' | 'pull_request'>[]): OpenPull[] {
  const urls = targets.flatMap(({ status, pull_request }) => (status === 'waiting' && pull_request) || []);
  return [...groupBy(urls, (url) => url)].map(([url, { length }]) => ({ url, targets: length }));
}

/** The whole loop's standing in one line, whatever part of it the run covered. */
export function headline(report: FullReport): string {
  const { run, standing, needs_person, fixed_earlier, targets, later_runs } = report;
  const [first] = needs_person;
  const byHand = targets.filter(({ by_person }) => by_person).length;
  const { fixed, went_away, open, waiting, stuck, blocked } = run.counts;
  const { needs_person: forPerson = stuck + blocked, to_do = open + waiting, is_last_known, covered } = standing ?? {};
  const asKnown = is_last_known ? ', as last known' : '';
  const isRefused = first?.kind === 'refused' && !first.repository;
  const pulls = openPulls(targets);
  const inReview = sumOf(pulls, (pull) => pull.targets);
  const parts = [
    first && !first.repository && TROUBLE[first.kind],
    (run.state === 'running' || run.state === 'stopping') && 'The run is still going',
    forPerson > 0 && `${count(forPerson, 'target needs', 'targets need')} a person${asKnown}`,
    fixed > 0 &&
      (run.kind === 'repeat'
        ? `${count(fixed, 'iteration')} done`
        : `${number(fixed)} fixed${isRefused ? ' by the run before' : ''}`),
    fixed_earlier.length > 0 && `${number(fixed_earlier.length)} fixed by earlier runs`,
    byHand > 0 && `${number(byHand)} fixed by hand`,
    went_away > byHand && `${number(went_away - byHand)} resolved elsewhere`,
    inReview > 0 && `${count(inReview, 'waits', 'wait')} for review, in ${count(pulls.length, 'pull request')}`,
    to_do > inReview && `${number(to_do - inReview)} still to do${asKnown}`,
    typeof covered === 'number' && `The run covered only ${count(covered, 'target')}`,
    later_runs.length > 0 && `${count(later_runs.length, 'run')} came after it, so this may be out of date`,
  ].filter(Boolean);
  return `${parts.join('. ') || 'There was nothing to do'}.`;
}

const EXITS = ['done', 'failed', 'refused', 'needs a person', 'unfinished'];

export function stateOf({ state, exit }: RunSummary): string {
  return exit === null ? state : `${EXITS[exit] ?? 'interrupted'} (exit ${exit})`;
}

/** Lines that identify the run, with any caveats. */
export function aboutRun({ run, needs_person: [first], generated_at }: FullReport): string {
  const kind = { work: 'Run', diagnostic: 'Diagnostic run', repeat: 'Repeat' }[run.kind];
  return [
    first?.kind === 'refused' && !first.repository && 'The run before that:',
    `${kind} ${run.id}, started ${formatTime(run.started_at)}: ${stateOf(run)}.`,
    // Any other reason is given in full under what needs a person.
    first?.target !== null && run.exit !== EXIT.needsPerson && run.reason,
    run.kind === 'work' && run.state === 'finished' && run.attempts === 0 && 'It made no attempt.',
    `This report was made at ${formatTime(generated_at)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A target's status, with `resolved` split by who did it. */
export function labelOf({ status, by_loop, by_person, held }: TargetHistory, { kind }: RunSummary): string {
  if (status !== 'resolved') return status === 'waiting' && held ? 'held' : status;
  if (kind === 'repeat') return 'done';
  if (by_person) return 'fixed by hand';
  return by_loop ? 'fixed' : 'resolved elsewhere';
}

const OUTCOMES: Record<string, string> = { resolved: 'fixed', infra: 'outage', unjudged: 'no verdict yet' };

export function outcomeOf({ outcome, commit }: AttemptSummary): string {
  return commit && (outcome === 'unjudged' || outcome === 'interrupted') ? 'landed' : (OUTCOMES[outcome] ?? outcome);
}

/** What a reviewer wants to know of an attempt's change, a sentence each. */
export function changeFacts({
  change,
  findings_before: before,
  findings_after: after,
  gates,
  commit,
}: AttemptSummary): string[] {
  return [
    commit && before !== undefined && after !== undefined && `Findings: ${number(before)} → ${number(after)}.`,
    gates && `It passed: ${gates.join(', ')}.`,
    change && `${CHANGES[change.state]} ${count(change.file_count, 'file')}: ${someOf(change.files, 10).join(', ')}`,
  ].flatMap((fact) => fact || []);
}

const CHANGES = {
  landed: 'It changed',
  held: 'It would change',
  refused: 'The refused change is to',
  interrupted: 'The interrupted change is to',
};

/** Targets with the same problem, which can share a card. The first stands for the rest. */
export function likeNeeds(needs: Need[]): [Need, ...Need[]][] {
  const groups = new Map<unknown, [Need, ...Need[]]>();
  for (const need of needs) {
    // Each held change is to be read for itself.
    const key =
      need.target === null || need.kind === 'held' ? need : withoutIds(`${need.kind} ${need.why} ${need.findings}`);
    if (!groups.get(key)?.push(need)) groups.set(key, [need]);
  }
  return [...groups.values()];
}

const DIFF_LINES = 60;

/** The lines of a diff that are shown at first, and the rest. */
export function splitDiff(diff: string): [shown: string[], rest: string[]] {
  const lines = diff.split('\n');
  return [lines.slice(0, DIFF_LINES), lines.slice(DIFF_LINES)];
}

export function leftOutNote({ logs, diffs }: LoopReport['left_out']): string | undefined {
  const parts = [logs > 0 && count(logs, 'log'), diffs > 0 && count(diffs, 'diff')].filter(Boolean);
  if (parts.length === 0) return undefined;
  return `To stay small, this report leaves out the text of ${parts.join(' and ')}. "create-loop logs" and "create-loop diff" show any target's.`;
}

/** When an attempt was made, and what it took. */
export function attemptFacts(
  { run, round, rung, started_at, duration_ms, cost_usd }: AttemptSummary,
  of: RunSummary,
): string {
  const ownRound = `${of.kind === 'repeat' ? 'iteration' : 'round'} ${round}`;
  return [
    run === of.id ? ownRound : `earlier run, ${formatTime(started_at)}`,
    rung !== undefined && `rung ${rung + 1}`,
    duration_ms !== null && formatDuration(duration_ms),
    cost_usd !== undefined && dollars(cost_usd),
  ]
    .filter(Boolean)
    .join(', ');
}

export const logLabel = ({ kept }: LogExcerpt): string => (kept ? 'Log' : 'Log, no longer kept');

export function failureFacts({ outcome, count: times, in_earlier_runs, targets }: FailureGroup): string {
  const earlier = in_earlier_runs === times ? 'all' : number(in_earlier_runs);
  return [
    `${count(times, outcome === 'infra' ? 'outage' : 'failure')} on ${count(targets.length, 'target')}`,
    ...(in_earlier_runs > 0 ? [`${earlier} in earlier runs`] : []),
  ].join(', ');
}

/** At most `limit` items, evenly spread, with the first and the last among them. */
export function sampled<Item>(items: Item[], limit: number): Item[] {
  if (items.length <= limit) return items;
  const step = Math.ceil((items.length - 1) / (limit - 1));
  return items.filter((_, index) => index % step === 0 || index === items.length - 1);
}

export const roundName = ({ round }: RoundCount): string => (round === 0 ? 'start' : `round ${round}`);

export function roundFacts({ open, needs_person }: RoundCount): string {
  return `${number(open)} open${needs_person > 0 ? `, ${number(needs_person)} for a person` : ''}`;
}
