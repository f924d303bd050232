import type { AttemptResult } from '../../state/attempt-result.ts';
import type { StepResult } from '../../state/checkpoint.ts';
import { lastLines } from '../../sys/text/phrases.ts';

export const success = (value: unknown): StepResult => ({ ok: true, value });

export function failure(symptom: string, output = '', value: unknown = null): StepResult {
  return { ok: false, value, symptom, detail: lastLines(output, 40) || symptom };
}

/** Thrown inside a step to fail that step. */
export class StepFailure extends Error {
  readonly result: StepResult;

  constructor(symptom: string, detail?: string) {
    super(symptom);
    this.result = failure(symptom, detail);
  }
}

/** Ends the whole attempt, as blocked, waiting or an outage. No `catch` or `retry` stops it. */
export class EndAttempt extends Error {
  readonly result: AttemptResult;

  constructor(result: AttemptResult) {
    super(result.outcome);
    this.result = result;
  }
}

/** Thrown between steps to unwind them when the run has switched to a new plan. */
export class Replanned extends Error {}

/** Waits for all of `branches`, so that nothing is left running, and only then throws. */
export async function waitForAll<Value>(branches: Promise<Value>[]): Promise<Value[]> {
  const endings = await Promise.allSettled(branches);
  const errors = endings.flatMap((ending) => (ending.status === 'rejected' ? [ending.reason as unknown] : []));
  if (errors.length > 0) throw errors.find((error) => !(error instanceof Replanned)) ?? errors[0];
  return endings.map((ending) => (ending as PromiseFulfilledResult<Value>).value);
}
