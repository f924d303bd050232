import { ACP_AGENTS, type AgentSettings, agentLabel, unknownAgentMessage } from '../../spec/agent.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Agent } from './agent.ts';
import { builtInAgents } from './built-in.ts';

export function agentNamed(name: string, agents: ReadonlyMap<string, Agent> = builtInAgents): Agent {
  const agent = agents.get(name);
  if (agent) return agent;
  throw new UsageError(`--agent: ${unknownAgentMessage(name, [...agents.keys(), ...ACP_AGENTS.keys()])}`);
}

/** Whether `--agent flag` means this agent of a spec. */
export const isNamedBy = (flag: string, settings: AgentSettings): boolean =>
  [settings.name, agentLabel(settings)].includes(flag.toLowerCase());

/** The settings for `--agent NAME`, or for `--agent 'acp:PROGRAM ARGS'`. */
export function settingsFromFlag(flag: string, agents: ReadonlyMap<string, Agent> = builtInAgents): AgentSettings {
  const name = flag.toLowerCase();
  if (/^acp(?::|$)/.test(name)) {
    const [program, ...args] = flag.slice('acp:'.length).trim().split(/\s+/);
    if (!program) throw new UsageError("--agent: acp needs a program, as in --agent 'acp:goose acp'.");
    return { name: 'acp', program, args };
  }
  const args = agents.has(name) ? undefined : ACP_AGENTS.get(name);
  return args ? { name: 'acp', program: name, args } : { name };
}
