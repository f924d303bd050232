import { landSchema } from '../spec/land.ts';
import type { RunState } from '../state/journal/state.ts';

/** Whether the run's commits go into pull requests, and so count only once they are merged. */
export const isProposed = ({ opening }: RunState): boolean =>
  landSchema.safeParse(opening?.answers?.runtime?.land).data?.to === 'pull_requests';
