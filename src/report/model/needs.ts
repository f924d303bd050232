import type { RunOutcome } from '../../state/store.ts';
import { EXIT } from '../../sys/errors.ts';
import { formatTime } from '../../sys/text/duration.ts';
import { commandLine } from '../command-line.ts';
import type { Need, Suggestion, TargetHistory } from '../schema.ts';
import { approvalCommands, type RunContext, runAgain, targetCommands } from './suggestions.ts';

function needOfRun(context: RunContext): Omit<Need, 'target'> | undefined {
  const { summary, pausedFor, loopArgument } = context;
  const why = summary.reason ?? `Its process is gone. It was last heard from at ${formatTime(summary.last_seen_at)}.`;
  if (summary.state === 'paused') {
    const commands = [{ purpose: 'Let it go on', command: commandLine('resume', [loopArgument]) }];
    return { kind: 'paused', why: pausedFor ?? 'Nothing new starts until it is resumed.', commands };
  }
  if (summary.state === 'crashed' || summary.state === 'suspended') {
    const purpose = summary.kind === 'diagnostic' ? 'Look again' : 'Carry on where it stopped';
    return { kind: 'cut short', why, commands: [runAgain(context, purpose)] };
  }
  const hasFailed = summary.exit === EXIT.failed || summary.exit === EXIT.usage;
  if (!hasFailed && !context.wasHalted) return undefined;
  return { kind: hasFailed ? 'failed' : 'halted', why, commands: [runAgain(context, 'Mend that, then run again')] };
}

function needOfTarget(context: RunContext, target: TargetHistory): Need | undefined {
  const { id, status, reason, symptom, attempts } = target;
  if (status === 'waiting' && target.held)
    return {
      target: id,
      kind: 'held',
      why: reason ?? '',
      change: attempts.at(-1)?.change,
      commands: approvalCommands(context, id),
    };
  if (status !== 'stuck' && status !== 'blocked') return undefined;
  const sinceFixed = attempts.slice(attempts.findLastIndex(({ outcome }) => outcome === 'resolved') + 1);
  // A diagnosis is an attempt too, but its log does not show the failure.
  const lastTry = sinceFixed.findLast(({ outcome }) => outcome !== 'finished');
  return {
    target: id,
    kind: status,
    why: reason ?? symptom ?? 'No reason was given.',
    findings: attempts.findLast(({ findings }) => findings)?.findings,
    patch: lastTry?.patch,
    log: lastTry?.log,
    change: lastTry?.commit ? undefined : lastTry?.change,
    commands: targetCommands(context, target),
  };
}

export function needOfRefusal(
  { reason, finished_at }: Pick<RunOutcome, 'reason' | 'finished_at'>,
  loopArgument: string,
): Need {
  const commands = [{ purpose: 'Mend that, then run again', command: commandLine('run', [loopArgument]) }];
  return { target: null, kind: 'refused', why: `At ${formatTime(finished_at)}: ${reason}`, commands };
}

/** What needs a person. A problem with the run itself comes first, since it affects every target. */
export function needsAttention(context: RunContext, targets: TargetHistory[]): Need[] {
  const ofRun = needOfRun(context);
  const ofTargets = targets.flatMap((target) => needOfTarget(context, target) ?? []);
  return ofRun ? [{ target: null, ...ofRun }, ...ofTargets] : ofTargets;
}

/** Suggested commands for a run that has no problem but has targets left. */
export function nextSteps(context: RunContext): Suggestion[] {
  const { summary, state, loopArgument, wasHalted } = context;
  if (summary.state === 'running' || summary.state === 'stopping')
    return [{ purpose: 'Follow it', command: commandLine('logs', [loopArgument], ['--follow']) }];
  const isAnswered = summary.exit === EXIT.needsPerson && !wasHalted && summary.counts.open > 0;
  if ((summary.exit !== EXIT.unfinished && !isAnswered) || summary.kind !== 'work') return [];
  const isAllInReview = summary.counts.open === 0 && [...state.targets.values()].some((each) => each.pull_request);
  return [runAgain(context, isAllInReview ? 'Take up merges and reviews' : 'Work on what is left')];
}
