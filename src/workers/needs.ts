import { rungsOf } from '../spec/runtime.ts';
import type { RunPlan } from './plan.ts';

/** What must be installed and set, on a fresh machine, for a plan's worker to start. */
export function needsOf({ loop, agents, programs }: RunPlan): WorkerNeeds {
  const { runtime } = loop.spec;
  const reviewers = (runtime.guards ?? []).flatMap((guard) => (guard.name === 'review' ? guard.review : []));
  const named = [...rungsOf(runtime).map(({ agent }) => agent), ...reviewers].flatMap(
    (agent) => agents.get(agent?.name ?? '') ?? [],
  );
  const used = [...new Set([...named, ...programs.flatMap((program) => [...(program?.agents ?? [])])])];
  return {
    agents: used.map(({ name }) => name),
    installs: used.map(({ help }) => help.install),
    secrets: [
      ...used.flatMap(({ help }) => help.key ?? []),
      ...programs.flatMap((program) => [...(program?.secrets ?? [])]),
    ],
  };
}

/** The variables that the spec says are secrets. */
export const secretsOf = (plan: RunPlan): string[] => [
  ...needsOf(plan).secrets,
  ...(plan.loop.spec.workflow?.secrets ?? []),
];

/** What the loop's worker needs on a fresh machine. */
export interface WorkerNeeds {
  /** The names of its agents. */
  agents?: string[];
  /** Commands that install its agents. */
  installs: string[];
  secrets: string[];
}
