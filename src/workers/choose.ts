import { UsageError } from '../errors.ts';
import type { AgentSettings } from '../spec/agent.ts';
import type { Loop } from '../spec/loop.ts';
import { agentWorker, limitWarnings } from './agents/agent-worker.ts';
import { agentNamed } from './agents/named.ts';
import { Guard } from './landing/guard.ts';
import { Landing } from './landing/landing.ts';
import { inScratchWorktrees } from './landing/scratch.ts';
import { inThrowawayCopy } from './landing/throwaway.ts';
import { shellWorker } from './shell-worker.ts';
import type { Worker } from './worker.ts';

export interface Choice {
  /** The flags `--worker` and `--agent`. */
  worker?: string;
  agent?: string;
  warn(message: string): void;
}

/** `--agent` keeps the spec's prompt and limits, and its model and arguments only if it names the same agent. */
function agentSettings({ spec }: Loop, flag: string | undefined): AgentSettings | undefined {
  const own = spec.runtime.agent;
  const name = flag?.toLowerCase();
  return name === undefined || name === own?.name ? own : { ...own, name, model: undefined, args: undefined };
}

function agentAtWork(loop: Loop, settings: AgentSettings, { warn }: Choice, diagnose: boolean): Worker {
  const agent = agentNamed(settings.name);
  for (const warning of limitWarnings(agent, settings, loop.spec.runtime)) warn(warning);
  return agentWorker(loop, agent, settings, { diagnose });
}

/** Who does the work: a flag's choice, else the spec's. */
function chooseDoer(loop: Loop, choice: Choice): Worker {
  const { loop_slug, runtime } = loop.spec;
  const agent = choice.worker === undefined ? agentSettings(loop, choice.agent) : undefined;
  if (agent) return agentAtWork(loop, agent, choice, false);
  const command = choice.worker ?? runtime.worker;
  if (command?.trim()) return shellWorker(command, runtime.timeout);
  throw new UsageError(
    `${loop_slug} has no worker.\n  Add --agent claude or --worker './fix.sh "$LOOP_TARGET_ID"', or set one under runtime in its spec.`,
  );
}

export function chooseWorker(loop: Loop, choice: Choice): Worker {
  const doer = chooseDoer(loop, choice);
  switch (loop.spec.runtime.isolation) {
    case 'worktree':
      return new Landing(loop, doer);
    case 'scratch':
      return inScratchWorktrees(loop, doer);
    case 'none':
      return new Guard(loop, doer);
  }
}

export function chooseDiagnostician(loop: Loop, choice: Choice): Worker {
  const settings = agentSettings(loop, choice.agent);
  if (!settings)
    throw new UsageError('--diagnose asks an agent. Add --agent claude, or set runtime.agent in the spec.');
  return inThrowawayCopy(agentAtWork(loop, settings, choice, true));
}
