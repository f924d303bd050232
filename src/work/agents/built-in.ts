import { acp } from './acp/acp.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

export const builtInAgents: Map<string, Agent> = new Map(
  [claude, codex, opencode, pi, acp].map((agent) => [agent.name, agent]),
);
