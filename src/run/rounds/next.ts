import { EXIT } from '../../errors.ts';
import type { Ending } from '../../journal/events.ts';
import type { Runtime } from '../../spec/runtime.ts';
import { doubled } from '../../text/duration.ts';
import { count } from '../../text/phrases.ts';
import type { Survey } from '../survey.ts';

export const MAX_OUTAGE_ROUNDS = 10;

export interface Situation {
  survey: Survey;
  watch: boolean;
  /** False when the budget is spent and no round is half done. */
  hasRounds: boolean;
  outageRounds: number;
  /** What a stop, a limit or a worker has decided. */
  imposed?: Ending;
}

function endingWhenIdle({ needPerson, held, leftOut }: Survey): Ending {
  if (needPerson > 0)
    return { exit: EXIT.needsPerson, reason: `${count(needPerson, 'target needs', 'targets need')} a person.` };
  if (leftOut > 0)
    return { exit: EXIT.unfinished, reason: `It reached its limit, with ${count(leftOut, 'target')} not yet tried.` };
  if (held > 0)
    return {
      exit: EXIT.unfinished,
      reason: `${count(held, 'target waits', 'targets wait')} for pull requests to be merged.`,
    };
  return { exit: EXIT.done, reason: 'Nothing is left to do.' };
}

/** How the run ends, or undefined if it goes on. */
export function decideEnding({ survey, watch, hasRounds, outageRounds, imposed }: Situation): Ending | undefined {
  if (imposed && imposed.exit !== EXIT.unfinished) return imposed;
  if (survey.ready.length + survey.waiting === 0) {
    if (watch && hasRounds && !imposed && survey.leftOut === 0) return undefined;
    return endingWhenIdle(survey);
  }
  if (imposed) return imposed;
  if (outageRounds >= MAX_OUTAGE_ROUNDS) {
    return {
      exit: EXIT.needsPerson,
      reason: `An outage has lasted ${MAX_OUTAGE_ROUNDS} rounds in a row. No target was charged for it.`,
    };
  }
  return hasRounds ? undefined : { exit: EXIT.unfinished, reason: 'It ran out of rounds.' };
}

/** The pause after a round, given how many in a row have brought nothing but waiting. */
export function pauseAfter(quietRounds: number, { interval, backoff }: Runtime): number {
  if (quietRounds === 0) return interval;
  return Math.max(interval, doubled(backoff, quietRounds - 1));
}
