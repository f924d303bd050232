import { isWholeStep } from '../state/checkpoint.ts';
import type { JournalEntry, PassingEvent } from '../state/journal/events.ts';
import { isProposed } from '../state/journal/progress.ts';
import type { RunState } from '../state/journal/state.ts';
import { describeReading, NO_GAIN } from '../state/numbers.ts';
import { formatDuration } from '../sys/text/duration.ts';
import { count, indent, oneLine, someOf } from '../sys/text/phrases.ts';
import { findingsPhrase } from '../sys/text/rule-counts.ts';
import { WAITS_FOR_INPUT } from '../work/attempt.ts';
import { asText } from '../work/steps/scope.ts';

const because = (why: string | undefined): string => (why ? `: ${oneLine(why, 200)}` : '');

export const timestamp = (at: number): string => `${new Date(at).toISOString().slice(0, 19)}Z`;

/** `repeat` calls its rounds iterations. */
export const unitOf = ({ opening }: RunState): string => (opening?.prompt === undefined ? 'round' : 'iteration');

export function roundsLeftPhrase(roundsLeft: number | null): string {
  return roundsLeft === null ? 'unbounded' : `${roundsLeft} left`;
}

/** Where an attempt is: "rung 2, test". */
export function placePhrase(rung: number | undefined, step: string | undefined): string {
  return [rung && `rung ${rung}`, step && oneLine(step, 60)].filter(Boolean).join(', ');
}

function finishedLine(
  { id, outcome, symptom, commit, each }: JournalEntry & { type: 'attempt_finished' },
  state: RunState,
): string {
  const { opening } = state;
  const name = each ? `the batch with ${oneLine(id)}` : oneLine(id);
  const landed = commit ?? each?.find((result) => result.commit)?.commit;
  if (landed && (opening?.is_pilot || isProposed(state))) return `${name}: passed the gates`;
  if (landed) return `${name}: landed as ${landed.slice(0, 7)}`;
  return `${name}: worker ${outcome === 'finished' ? 'ended' : `ended, ${outcome}`}${because(symptom)}`;
}

/** The run of a whole loop says how each repository ended. Their own lines come as its attempts' output. */
function lineOfWhole(event: JournalEntry | PassingEvent): string | false | undefined {
  if (event.type === 'round_started') return `working in ${count(event.targets, 'repository', 'repositories')}`;
  if (event.type === 'verdict') return `${oneLine(event.id)}${because(event.reason)}`;
  return ['attempt_started', 'attempt_finished', 'status'].includes(event.type) ? false : undefined;
}

/** One line of plain text for an event, or undefined for one that is not worth a line. */
export function eventLine(event: JournalEntry | PassingEvent, state: RunState): string | undefined {
  const ofWhole = state.opening?.is_whole ? lineOfWhole(event) : undefined;
  if (ofWhole !== undefined) return ofWhole || undefined;
  switch (event.type) {
    case 'run_started':
      if (event.is_pilot) return 'a pilot: nothing will land';
      return `${event.loop}: started, ${event.write_mode}`;
    case 'run_resumed':
      return `${event.loop}: carrying on with the run that was cut short in ${unitOf(state)} ${state.round.number}`;
    case 'round_started':
      return `${unitOf(state)} ${event.round} (${roundsLeftPhrase(state.roundsLeft)})${unitOf(state) === 'round' ? `: ${count(event.targets, 'target')} to work on` : ''}`;
    case 'counted':
      return findingsPhrase(event.by_rule);
    case 'measured':
      return someOf(event.numbers.map(describeReading), 5).join(', ');
    case 'attempt_started': {
      const rung = event.rung ? ` on rung ${event.rung + 1}` : '';
      if (event.others)
        return `a batch of ${count(event.others.length + 1, 'target')} with ${oneLine(event.id)}: started${rung}`;
      return `${oneLine(event.id)}: attempt ${event.number} started${rung}`;
    }
    case 'attempt_finished':
      return finishedLine(event, state);
    case 'step': {
      const { ok, value, symptom } = event.result;
      const step = `${event.step} ${event.iterations ?? ''}`.trim();
      const outcome = ok ? `ok${because(asText(value).slice(0, 400))}` : `failed${because(symptom)}`;
      // Attempt 0 is for steps that were carried over from the last run.
      return isWholeStep(event.key) && event.attempt > 0 ? `${oneLine(event.id)}: step ${step} ${outcome}` : undefined;
    }
    case 'replanned':
      return `replanned\n${indent(event.change)}`;
    case 'verdict':
      // The status event that follows prints the line for this.
      if (event.outcome === 'blocked') return undefined;
      // Its reason says what was measured.
      if (event.symptom === NO_GAIN) return `${oneLine(event.id)}: ${NO_GAIN}. ${oneLine(event.reason ?? '', 300)}`;
      return `${oneLine(event.id)}: ${event.outcome}${because(event.symptom ?? event.reason)}`;
    case 'status':
      if (event.by_person) return `${oneLine(event.id)}: resolved by ${oneLine(event.by_person)}`;
      if (event.status === 'resolved' && !event.by_loop) return `${oneLine(event.id)}: resolved, but not by the loop`;
      return event.status === 'stuck' || event.status === 'blocked'
        ? `${oneLine(event.id)}: ${event.status}${because(event.reason)}`
        : undefined;
    case 'reached': {
      const id = event.step === WAITS_FOR_INPUT ? state.active.get(event.attempt)?.id : undefined;
      return id && `${oneLine(id)}: its agent waits for input. "create-loop attach" leads to its pane`;
    }
    case 'control':
      return event.activity + because(event.why);
    case 'budget':
      return `budget: ${roundsLeftPhrase(event.rounds_left)}`;
    case 'notice':
      return event.level === 'info' ? oneLine(event.text) : undefined;
    case 'doing':
      return event.ms ? `${event.text} in ${formatDuration(event.ms)}` : undefined;
    default:
      return undefined;
  }
}
