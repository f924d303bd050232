import type { AgentSettings } from '../../spec/agent.ts';
import type { Loop } from '../../spec/loop.ts';
import { printable } from '../../sys/text/phrases.ts';
import type { Agent } from '../agents/agent.ts';
import { askAgent } from '../agents/ask.ts';
import { locateProgram, requireInstalled } from '../agents/installed.ts';
import type { PromptOptions } from '../agents/prompt.ts';
import { renderPrompt } from '../agents/prompt.ts';
import { permittedCommands } from '../agents/settings.ts';
import { supervise } from './supervise.ts';
import type { Worker } from './worker.ts';

const MAX_FINDINGS_BYTES = 16_000;

function findingsIn(reply: string): string | undefined {
  const text = printable(reply).trim();
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_FINDINGS_BYTES - Buffer.byteLength('…')));
  return read < text.length ? `${text.slice(0, read)}…` : text || undefined;
}

/** Gives each attempt to a fresh conversation. With `diagnose`, the agent only reads, and its reply is the findings. */
export function agentWorker(
  loop: Loop,
  agent: Agent,
  given: AgentSettings,
  { brief, diagnose }: Pick<PromptOptions, 'brief' | 'diagnose'>,
): Worker {
  const settings = locateProgram(given, loop.root);
  const briefing = { instructions: settings.prompt, brief, diagnose };
  const permitted = permittedCommands(loop);
  return {
    requireReady: () => requireInstalled(agent, settings),
    work: (attempt) =>
      supervise(attempt, loop.spec.runtime.timeout, async ({ context, folder, resultFile }, signal) => {
        const prompt = renderPrompt(attempt, { ...briefing, resultFile });
        const access = diagnose ? 'read' : 'write';
        const request = { ...attempt, settings, prompt, access, context, folder, ...permitted, signal } as const;
        const { result, text } = await askAgent(agent, request);
        return diagnose ? { ...result, findings: findingsIn(text) } : result;
      }),
  };
}
