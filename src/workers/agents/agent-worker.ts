import { renderDoc } from '../../artifacts/doc.ts';
import type { AgentSettings } from '../../spec/agent.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Runtime } from '../../spec/runtime.ts';
import { printable } from '../../text/phrases.ts';
import { supervise } from '../supervise.ts';
import type { Worker } from '../worker.ts';
import type { Agent } from './agent.ts';
import { askAgent } from './ask.ts';
import { requireInstalled } from './installed.ts';
import { renderPrompt } from './prompt.ts';

const MAX_FINDINGS_BYTES = 16_000;

function findingsIn(reply: string): string | undefined {
  const text = printable(reply).trim();
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_FINDINGS_BYTES - Buffer.byteLength('…')));
  return read < text.length ? `${text.slice(0, read)}…` : text || undefined;
}

/** The commands with which the doc tells an agent to check its work. */
export function ownCommands({ spec }: Loop): string[] {
  const commands = [
    ...spec.target_discovery_command.map(({ run }) => run),
    spec.local_proxy_command,
    spec.runtime.verify,
  ];
  return commands.flatMap((command) => (command && command !== 'none' ? command.trim() : []));
}

/** Gives each attempt to a fresh conversation. With `diagnose`, the agent only reads, and its reply is the findings. */
export function agentWorker(loop: Loop, agent: Agent, settings: AgentSettings, { diagnose = false } = {}): Worker {
  const briefing = { instructions: settings.prompt, doc: renderDoc(loop), diagnose };
  const commands = ownCommands(loop);
  return {
    check: async () => requireInstalled(agent),
    work: (attempt) =>
      supervise(attempt, loop.spec.runtime.timeout, async ({ env, folder, resultFile }, signal) => {
        const prompt = renderPrompt(attempt, { ...briefing, resultFile });
        const access = diagnose ? 'read' : 'write';
        const request = { ...attempt, settings, prompt, access, env, folder, commands, signal } as const;
        const { work, text } = await askAgent(agent, request);
        return diagnose ? { ...work, findings: findingsIn(text) } : work;
      }),
  };
}

/** A sentence for each limit that is set and that this CLI cannot keep. */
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
