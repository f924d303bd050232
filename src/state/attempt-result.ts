import type { Checkpoint } from './checkpoint.ts';
import type { Try } from './numbers.ts';

/** Something that no other target would escape, such as a failed login. It ends the run. */
export interface Halt {
  exit: number;
  message: string;
  /** Discovery itself may have been tampered with, so the run ends without a last one. */
  skipFinalDiscovery?: boolean;
  /** The attempts under way may finish. */
  letActiveFinish?: boolean;
}

/** How an attempt ended. There is no outcome for success: only the world gives that verdict. */
export interface AttemptResult {
  outcome: 'finished' | 'failed' | 'blocked' | 'waiting' | 'infra' | 'interrupted';
  /** Short and stable, since failures are counted by it. */
  symptom?: string;
  reason?: string;
  halt?: Halt;
  /** For an outage that every target would meet: no attempt starts before this time, in milliseconds since 1970. */
  retry_at?: number;
  /** The worker itself said that it failed, so its change is not offered for landing. */
  reportedFailure?: boolean;
  /** The gates have refused a scratch worker's commits, so its target is not fixed even if it leaves the list. */
  isRefused?: boolean;
  /** The commit that landed. */
  commit?: string;
  /** Where a change that did not land is kept, relative to the root. */
  patch?: string;
  /** The work waits for a person's approval, under this name. */
  held?: string;
  /** Set by an `approve` step: itself, as it is journalled after a yes. */
  resumesAfter?: Checkpoint;
  /** Who made the attempt, if that was a person. */
  by_person?: string;
  /** What a diagnosis found. */
  findings?: string;
  /** The target's findings fell. */
  progressed?: boolean;
  /** With `improve`, for a change that was judged. */
  tried?: Try;
  /** For a batch: the targets for which it ended otherwise. */
  each?: TargetResult[];
}

export interface TargetResult
  extends Pick<AttemptResult, 'outcome' | 'symptom' | 'reason' | 'commit' | 'patch' | 'held'> {
  id: string;
  /** It has not failed alone, so it is worked on again within the round. */
  isUnsettled?: boolean;
}

export const TIMED_OUT: AttemptResult = { outcome: 'failed', symptom: 'timeout' };

/** Whether the worker got to its end, well or badly, with nothing in its way. */
export const hasRunToEnd = ({ outcome }: AttemptResult): boolean => outcome === 'finished' || outcome === 'failed';

/** Whether a worker that ended like this puts its change forward for landing. */
export const isOffered = (result: AttemptResult): boolean => hasRunToEnd(result) && !result.reportedFailure;

export const refusedBecause = (why: string): string => `The change was refused: ${why}`;

/** The result for a target of a batch that is to be worked on again. */
export function unsettled(id: string, { symptom, reason }: AttemptResult): TargetResult {
  return {
    id,
    outcome: 'interrupted',
    isUnsettled: true,
    symptom,
    reason: ['It is worked on again in a smaller batch.', reason].join(' ').trim(),
  };
}

export interface Usage {
  /** Absent where the agent does not report one. */
  cost_usd?: number;
  input_tokens: number;
  output_tokens: number;
}

/** The usage of which only the cost is known. */
export const costing = (cost_usd: number | undefined): Usage => ({ cost_usd, input_tokens: 0, output_tokens: 0 });

/** Without the error that adding up fractions leaves. */
export const roundedCost = (usd: number): number => Number(usd.toFixed(6));
