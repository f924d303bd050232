import type { Isolation } from '../work/isolation/isolation.ts';
import type { Worker } from '../work/workers/worker.ts';
import type { Landing } from './landing/landing.ts';

/** What a run's attempts go through. */
export interface Pipeline {
  worker: Worker;
  isolation: Isolation;
  /** With `isolation: worktree`. Without it, whatever a worker does takes effect at once. */
  landing?: Landing;
}
