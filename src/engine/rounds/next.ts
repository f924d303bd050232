import type { Runtime } from '../../spec/runtime.ts';
import type { Ending } from '../../state/journal/events.ts';
import { EXIT } from '../../sys/errors.ts';
import { doubled } from '../../sys/text/duration.ts';
import { count } from '../../sys/text/phrases.ts';
import type { Survey } from '../verdicts/survey.ts';

export const MAX_OUTAGE_ROUNDS = 10;

export interface Situation {
  survey: Survey;
  watch: boolean;
  /** False when the budget is spent and no round is half done. */
  hasRounds: boolean;
  outageRounds: number;
  /** With `--once`: whether its round has been played, and how many of the ready targets only wait, by their worker's word. */
  once?: { hasPlayed: boolean; saidToWait: number };
  /** What a stop, a limit or a worker has decided. */
  imposed?: Ending;
}

function endingWhenIdle({ needPerson, leftOut, waitingFor, outside }: Survey): Ending {
  const waits = (amount: number, what: string): string =>
    `${count(amount, 'target waits', 'targets wait')} for ${what}.`;
  const forPerson = [
    needPerson > 0 && `${count(needPerson, 'target needs', 'targets need')} a person.`,
    waitingFor.approval > 0 && waits(waitingFor.approval, 'approval'),
  ].filter(Boolean);
  if (forPerson.length > 0) return { exit: EXIT.needsPerson, reason: forPerson.join(' ') };
  const unfinished =
    (leftOut > 0 && `It reached its limit, with ${count(leftOut, 'target')} not yet tried.`) ||
    (waitingFor.merge > 0 && waits(waitingFor.merge + waitingFor.room, 'pull requests to be merged')) ||
    (waitingFor.room > 0 && waits(waitingFor.room, 'room to open a pull request')) ||
    (waitingFor.dependency > 0 && waits(waitingFor.dependency, 'others that this run leaves out'));
  return unfinished
    ? { exit: EXIT.unfinished, reason: unfinished }
    : { exit: EXIT.done, reason: outside ? 'What --only chose is done.' : 'Nothing is left to do.' };
}

/** Waiting is the usual state of a loop under cron, so it is no reason to fail. */
function endingOfOnePass(survey: Survey, saidToWait: number): Ending {
  const { ready, waiting, waitingFor, leftOut } = survey;
  const open = ready.length - saidToWait;
  if (open > 0)
    return {
      exit: EXIT.unfinished,
      reason: `It made its one pass, and ${count(open, 'target is', 'targets are')} still open.`,
    };
  const idle = endingWhenIdle(survey);
  const waits = waiting + saidToWait + waitingFor.merge + waitingFor.room + waitingFor.dependency;
  if (idle.exit === EXIT.needsPerson || leftOut > 0 || waits === 0) return idle;
  return {
    exit: EXIT.done,
    reason: `It made its one pass. ${count(waits, 'target waits', 'targets wait')} for the next.`,
  };
}

export const LONG_OUTAGE: Ending = {
  exit: EXIT.needsPerson,
  reason: `An outage has lasted ${MAX_OUTAGE_ROUNDS} rounds in a row. It was not counted against any target.`,
};

/** How the run ends, or undefined if it goes on. */
export function decideEnding({ survey, watch, hasRounds, outageRounds, once, imposed }: Situation): Ending | undefined {
  if (imposed && imposed.exit !== EXIT.unfinished) return imposed;
  if (once && (once.hasPlayed || !hasRounds || survey.ready.length === 0)) {
    const ending = endingOfOnePass(survey, once.saidToWait);
    return ending.exit === EXIT.unfinished ? (imposed ?? ending) : ending;
  }
  if (survey.ready.length + survey.waiting === 0) {
    if (watch && hasRounds && !imposed && survey.leftOut === 0) return undefined;
    return endingWhenIdle(survey);
  }
  if (imposed) return imposed;
  if (outageRounds >= MAX_OUTAGE_ROUNDS) return LONG_OUTAGE;
  return hasRounds ? undefined : { exit: EXIT.unfinished, reason: 'It ran out of rounds.' };
}

/** The pause after a round, given how many in a row have brought nothing but waiting. */
export function pauseAfter(quietRounds: number, { interval, backoff }: Runtime): number {
  if (quietRounds === 0) return interval;
  return Math.max(interval, doubled(backoff, quietRounds - 1));
}
