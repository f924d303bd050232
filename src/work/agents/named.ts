import { unknownAgentMessage } from '../../spec/agent.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Agent } from './agent.ts';
import { builtInAgents } from './built-in.ts';

export function agentNamed(name: string, agents: ReadonlyMap<string, Agent> = builtInAgents): Agent {
  const agent = agents.get(name);
  if (agent) return agent;
  throw new UsageError(`--agent: ${unknownAgentMessage(name, [...agents.keys()])}`);
}
