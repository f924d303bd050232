import type { AgentSettings } from '../../spec/agent.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Runtime } from '../../spec/runtime.ts';
import type { Agent } from './agent.ts';
import type { AgentRequest } from './conversation.ts';

/** What a writing agent may run: `allow`, and the spec's own commands that show a target or test its fix. */
export function permittedCommands({ spec }: Loop): Pick<AgentRequest, 'commands' | 'allow'> {
  const own = [
    ...spec.target_discovery_command.map(({ run }) => run),
    ...spec.evidence_sources.map(({ command }) => command),
    spec.local_proxy_command,
    spec.runtime.verify,
    ...spec.runtime.checks.map(({ run }) => run),
  ];
  return { commands: own.flatMap((command) => command?.trim() || []), allow: spec.runtime.allow };
}

/** A warning for each configured limit that this CLI cannot enforce. */
export function limitWarnings(agent: Agent, settings: AgentSettings, runtime: Pick<Runtime, 'budget_usd'>): string[] {
  const { name, supports } = agent;
  const warnings: string[] = [];
  if (supports.max_turns === 'none' && settings.max_turns !== undefined) {
    warnings.push(`${name} does not report its turns, so max_turns has no effect. Limit it with timeout.`);
  }
  if (supports.budget_usd === 'none' && (settings.budget_usd ?? runtime.budget_usd) !== undefined) {
    warnings.push(`${name} reports no cost, so budget_usd has no effect. Limit it with timeout and max_duration.`);
  }
  return warnings;
}
