import type { RunPlan } from './plan.ts';

/** What must be installed and set, on a fresh machine, for a plan's worker to start. */
export function needsOf({ loop, agents, program }: RunPlan): WorkerNeeds {
  const own = agents.get(loop.spec.runtime.agent?.name ?? '');
  const used = [...(own ? [own] : []), ...(program?.agents ?? [])];
  return {
    installs: used.map(({ help }) => help.install),
    secrets: [...used.flatMap(({ help }) => help.key ?? []), ...(program?.secrets ?? [])],
  };
}

/** What the loop's worker needs on a fresh machine. */
export interface WorkerNeeds {
  /** Commands that install its agents. */
  installs: string[];
  secrets: string[];
}
