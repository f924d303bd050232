import { DiscoveryError } from '../measure/command.ts';
import type { AttemptResult } from '../state/attempt-result.ts';
import { EXIT, OutageError } from '../sys/errors.ts';
import { indent, oneLine } from '../sys/text/phrases.ts';
import { BrokenSetup } from '../workspace/broken-setup.ts';

/** The symptom of an attempt whose worker did not start, because its checkout would not do. */
const BROKEN_SETUP = 'broken setup';

/** A worker can print that symptom, but it cannot end the run. */
export const isBrokenSetup = ({ symptom, halt }: AttemptResult): boolean =>
  symptom === BROKEN_SETUP && halt !== undefined;

/** An agent could not answer. It keeps what that failure asks of the run: to end, or to wait. */
export class AgentOutage extends OutageError {
  readonly effect: Pick<AttemptResult, 'halt' | 'retry_at'>;

  constructor(who: string, { halt, retry_at, reason, symptom }: AttemptResult) {
    super(`${who} could not answer\n${indent(halt?.message ?? reason ?? symptom ?? '')}`);
    this.effect = { halt, retry_at };
  }
}

/** How an attempt ends, uncharged, for an error that is not its target's fault. Any other error is thrown on. */
export function resultOfSetback(error: unknown): AttemptResult {
  if (error instanceof BrokenSetup)
    return { outcome: 'infra', symptom: BROKEN_SETUP, halt: { exit: EXIT.failed, message: error.message } };
  if (error instanceof DiscoveryError) return { outcome: 'infra', symptom: 'discovery failed', reason: error.message };
  if (error instanceof OutageError) {
    const symptom = oneLine(error.message.split('\n')[0] ?? '', 200);
    return { outcome: 'infra', symptom, reason: error.message, ...(error instanceof AgentOutage && error.effect) };
  }
  throw error;
}
