import type { AttemptResult } from '../../state/attempt-result.ts';
import type { Attempt } from '../attempt.ts';
import type { RunPlan } from './plan.ts';

export interface Worker {
  /** Called before a run writes anything. It throws if the worker cannot work here. */
  requireReady?(): void;
  /** Rejects only when `attempt.signal` aborts, or when the run cannot go on. */
  work(attempt: Attempt): Promise<AttemptResult>;
  /** Takes up a new plan, or throws and keeps the one that it had. */
  adopt?(plan: RunPlan): Promise<void>;
  /** Called once, after the last attempt. */
  close?(): Promise<void>;
}
