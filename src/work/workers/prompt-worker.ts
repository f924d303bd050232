import { realpathSync, writeFileSync } from 'node:fs';
import { UsageError } from '../../sys/errors.ts';
import type { TempFolder } from '../../sys/processes/temp-folder.ts';
import { askAgent } from '../agents/ask.ts';
import { locateProgram, requireInstalled } from '../agents/installed.ts';
import { agentNamed, settingsFromFlag } from '../agents/named.ts';
import { shellWorker } from './shell-worker.ts';
import { supervise } from './supervise.ts';
import type { Worker } from './worker.ts';

const DEFAULT_TIMEOUT_MS = 30 * 60_000;

interface PromptChoice {
  prompt: string;
  agent?: string;
  worker?: string;
  model?: string;
  timeoutMs?: number;
  cwd?: string;
}

/** The worker of `repeat`: an agent that gets the prompt and nothing else, or a command that gets it on stdin. */
export function promptWorker(
  temp: TempFolder,
  { prompt, agent: name, worker, model, cwd = '.', timeoutMs = DEFAULT_TIMEOUT_MS }: PromptChoice,
): Worker {
  if (!prompt.trim()) throw new UsageError('The prompt is empty. Put it in quotes after the number.');
  if (worker?.trim()) {
    const stdinFile = temp.newPath('prompt-');
    writeFileSync(stdinFile, prompt);
    return shellWorker(worker, timeoutMs, stdinFile);
  }
  if (!name) throw new UsageError('Say who gets the prompt: --agent claude, or --worker COMMAND.');
  const settings = locateProgram({ ...settingsFromFlag(name), model }, realpathSync(cwd));
  const agent = agentNamed(settings.name);
  return {
    requireReady: () => requireInstalled(agent, settings),
    work: (attempt) =>
      supervise(attempt, timeoutMs, async ({ context, folder }, signal) => {
        return (await askAgent(agent, { ...attempt, settings, prompt, access: 'write', context, folder, signal }))
          .result;
      }),
  };
}
