import { EXIT } from '../../errors.ts';
import { commandLine } from '../command-line.ts';
import type { Need, Suggestion, TargetHistory } from '../schema.ts';
import { runAgain, type Subject, targetCommands } from './suggestions.ts';

/**
 * Whether the run exited 3 for a cause other than stuck or blocked targets, such as a failed login or a long outage.
 */
function isHalt({ summary: { exit, counts }, wasHalted }: Subject): boolean {
  const isAboutTargets = counts.stuck + counts.blocked > 0 && counts.open + counts.waiting === 0;
  return exit === EXIT.needsPerson && (wasHalted || !isAboutTargets);
}

function needOfRun(subject: Subject): Omit<Need, 'target'> | undefined {
  const { summary, pausedFor, loopArgument } = subject;
  const why = summary.reason ?? 'Its process is gone, and its journal has no ending.';
  if (summary.state === 'paused') {
    const commands = [{ purpose: 'Let it go on', command: commandLine('resume', [loopArgument]) }];
    return { kind: 'paused', why: pausedFor ?? 'Nothing new starts until it is resumed.', commands };
  }
  if (summary.state === 'crashed' || summary.state === 'suspended') {
    const purpose = summary.kind === 'diagnostic' ? 'Look again' : 'Carry on where it stopped';
    return { kind: 'cut short', why, commands: [runAgain(subject, purpose)] };
  }
  const hasFailed = summary.exit === EXIT.failed || summary.exit === EXIT.usage;
  if (!hasFailed && !isHalt(subject)) return undefined;
  return { kind: hasFailed ? 'failed' : 'halted', why, commands: [runAgain(subject, 'Mend that, then run again')] };
}

function needOfTarget(subject: Subject, target: TargetHistory): Need | undefined {
  const { id, status, reason, symptom, attempts } = target;
  if (status !== 'stuck' && status !== 'blocked') return undefined;
  // A diagnosis is an attempt too, but its log does not show the failure.
  const lastTry = attempts.findLast(({ outcome }) => outcome !== 'finished');
  return {
    target: id,
    kind: status,
    why: reason ?? symptom ?? 'No reason was given.',
    findings: attempts.findLast(({ findings }) => findings)?.findings,
    patch: lastTry?.patch,
    log: lastTry?.log,
    commands: targetCommands(subject, target),
  };
}

/** What needs a person. A problem with the run itself comes first, since it affects every target. */
export function needsOf(subject: Subject, targets: TargetHistory[]): Need[] {
  const ofRun = needOfRun(subject);
  const ofTargets = targets.flatMap((target) => needOfTarget(subject, target) ?? []);
  return ofRun ? [{ target: null, ...ofRun }, ...ofTargets] : ofTargets;
}

/** Suggested commands for a run that has no problem but has targets left. */
export function nextSteps(subject: Subject): Suggestion[] {
  const { summary, loopArgument } = subject;
  if (summary.state === 'running' || summary.state === 'stopping')
    return [{ purpose: 'Follow it', command: commandLine('logs', [loopArgument], ['--follow']) }];
  return summary.exit === EXIT.unfinished && summary.kind === 'work' ? [runAgain(subject, 'Work on what is left')] : [];
}
