import { rungsOf } from '../spec/runtime.ts';
import type { RunPlan } from './plan.ts';

/** What must be installed and set, on a fresh machine, for a plan's worker to start. */
export function needsOf({ loop, agents, programs }: RunPlan): WorkerNeeds {
  const named = rungsOf(loop.spec.runtime).flatMap(({ agent }) => agents.get(agent?.name ?? '') ?? []);
  const used = [...new Set([...named, ...programs.flatMap((program) => [...(program?.agents ?? [])])])];
  return {
    installs: used.map(({ help }) => help.install),
    secrets: [
      ...used.flatMap(({ help }) => help.key ?? []),
      ...programs.flatMap((program) => [...(program?.secrets ?? [])]),
    ],
  };
}

/** What the loop's worker needs on a fresh machine. */
export interface WorkerNeeds {
  /** Commands that install its agents. */
  installs: string[];
  secrets: string[];
}
