import { EXIT } from '../../errors.ts';
import { formatDuration } from '../../text/duration.ts';
import { count, printable } from '../../text/phrases.ts';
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

export const formatTime = (time: string | null): string =>
  time ? `${time.slice(0, 16).replace('T', ' ')} UTC` : 'an unknown time';

/** Text with its lines kept, safe to print, and no longer than `maxLength`. */
export function clipped(text: string, maxLength: number): string {
  const clean = printable(text).trimEnd();
  return clean.length > maxLength ? `${clean.slice(0, maxLength - 1)}…` : clean;
}

const TROUBLE: Partial<Record<Need['kind'], string>> = {
  halted: 'The run stopped and needs a person',
  failed: 'The run failed',
  'cut short': 'The run was cut short',
  paused: 'The run is paused',
};

/** The whole report in one line. */
export function headline({ run, needs_person: [first], fixed_earlier }: FullReport): string {
  const { fixed, went_away, open, waiting, stuck, blocked } = run.counts;
  const parts = [
    first && TROUBLE[first.kind],
    (run.state === 'running' || run.state === 'stopping') && 'The run is still going',
    stuck + blocked > 0 && `${count(stuck + blocked, 'target needs', 'targets need')} a person`,
    fixed > 0 && (run.kind === 'repeat' ? `${count(fixed, 'iteration')} done` : `${number(fixed)} fixed`),
    fixed === 0 && fixed_earlier.length > 0 && `${number(fixed_earlier.length)} fixed by earlier runs`,
    went_away > 0 && `${number(went_away)} resolved elsewhere`,
    open + waiting > 0 && `${number(open + waiting)} still to do`,
  ].filter(Boolean);
  return `${parts.join('. ') || 'There was nothing to do'}.`;
}

export function stateOf({ state, exit }: RunSummary): string {
  return exit === null ? state : `${state}, exit ${exit}`;
}

/** Lines that identify the run, with any caveats. */
export function aboutRun({ run, needs_person: [first], later_runs }: FullReport): string {
  const kind = { work: 'Run', diagnostic: 'Diagnostic run', repeat: 'Repeat' }[run.kind];
  return [
    `${kind} ${run.id}, started ${formatTime(run.started_at)}, ${stateOf(run)}.`,
    // Any other reason is given in full under what needs a person.
    first?.target !== null && run.exit !== EXIT.needsPerson && run.reason,
    run.kind === 'work' && run.state === 'finished' && run.attempts === 0 && 'It made no attempt.',
    later_runs.length > 0 && `${count(later_runs.length, 'run')} came after it, so this may be out of date.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A target's status, with `resolved` split by who did it. */
export function labelOf({ status, by_loop }: TargetHistory, { kind }: RunSummary): string {
  if (status !== 'resolved') return status;
  if (kind === 'repeat') return 'done';
  return by_loop ? 'fixed' : 'resolved elsewhere';
}

const OUTCOMES: Record<string, string> = { resolved: 'fixed', infra: 'outage', unjudged: 'no verdict yet' };

export const outcomeOf = ({ outcome }: AttemptSummary): string => OUTCOMES[outcome] ?? outcome;

/** When an attempt was made, and what it took. */
export function attemptFacts(
  { run, round, started_at, duration_ms, cost_usd }: AttemptSummary,
  of: RunSummary,
): string {
  const ownRound = `${of.kind === 'repeat' ? 'iteration' : 'round'} ${round}`;
  return [
    run === of.id ? ownRound : `earlier run, ${formatTime(started_at)}`,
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

/** At most `limit` rounds, evenly spread, with the first and the last among them. */
export function sampleRounds(rounds: RoundCount[], limit: number): RoundCount[] {
  if (rounds.length <= limit) return rounds;
  const step = Math.ceil((rounds.length - 1) / (limit - 1));
  return rounds.filter((_, index) => index % step === 0 || index === rounds.length - 1);
}

export const roundName = ({ round }: RoundCount): string => (round === 0 ? 'start' : `round ${round}`);

export function roundFacts({ open, needs_person }: RoundCount): string {
  return `${number(open)} open${needs_person > 0 ? `, ${number(needs_person)} for a person` : ''}`;
}
