import { rungsOf } from '../../spec/runtime.ts';
import type { RunPlan } from './plan.ts';

/** What must be installed and set, on a fresh machine, for a plan's worker to start. */
export function needsOf({ loop, agents, programs }: RunPlan): WorkerNeeds {
  const { runtime } = loop.spec;
  const reviewers = (runtime.guards ?? []).flatMap((guard) => (guard.name === 'review' ? guard.review : []));
  const named = [...rungsOf(runtime).map(({ agent }) => agent), ...reviewers].flatMap((settings) => {
    const agent = agents.get(settings?.name ?? '');
    return agent ? { agent, program: settings?.program } : [];
  });
  const used = [...named, ...programs.flatMap((program) => program?.agents ?? [])];
  return {
    agents: [...new Set(used.map(({ agent }) => agent.name))],
    // A program of the user's own choosing is theirs to install.
    installs: [...new Set(used.flatMap(({ agent, program }) => (program ? [] : agent.help.install)))],
    secrets: [
      ...new Set(used.flatMap(({ agent }) => agent.help.key ?? [])),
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
