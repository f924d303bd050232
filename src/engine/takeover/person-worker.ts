import { setTimeout as sleep } from 'node:timers/promises';
import { expectedError } from '../../sys/errors.ts';
import type { Opener } from '../../work/agents/interactive/interfaces.ts';
import { interfaceOpener } from '../../work/agents/interactive/interfaces.ts';
import { agentNamed } from '../../work/agents/named.ts';
import type { Attempt, CheckoutFiles } from '../../work/attempt.ts';
import type { RunPlan } from '../../work/workers/plan.ts';
import type { WorkerChoice } from '../../work/workers/replaceable.ts';
import { agentSettings } from '../../work/workers/replaceable.ts';
import { supervise } from '../../work/workers/supervise.ts';
import type { Worker } from '../../work/workers/worker.ts';
import type { Draft } from './draft.ts';

const SAVE_EVERY_MS = 3000;

/** What a person is told before the terminal is theirs. */
export interface Handover {
  attempt: Attempt;
  /** Whether `attempt.patch` is in the checkout. */
  isApplied: boolean;
}

export interface Takeover {
  person: string;
  id: string;
  /** Wraps the time in which the person has the terminal. */
  handOver(handover: Handover, inside: () => Promise<void>): Promise<void>;
}

function openerFor(plan: RunPlan, { agent: flag, renderBrief }: WorkerChoice): Opener {
  const settings = flag === undefined ? undefined : agentSettings(plan, flag);
  if (!settings) return () => ({ words: [process.env.SHELL || 'bash'] });
  const briefing = { brief: renderBrief(plan.loop), isTakenOver: true };
  return interfaceOpener(plan.loop, agentNamed(settings.name, plan.agents), settings, briefing);
}

/** Saves the checkout's change every few seconds while `work` runs, and once more however it ends. */
async function savingDraft(checkout: CheckoutFiles, draft: Draft, work: () => Promise<void>): Promise<void> {
  async function save(): Promise<void> {
    try {
      draft.save(await checkout.patch());
    } catch (error) {
      // A file can change under git's hands. The last draft stands until the next save.
      if (!expectedError(error)) throw error;
    }
  }
  const over = new AbortController();
  const working = work().finally(() => over.abort());
  async function keepSaving(): Promise<void> {
    while (await sleep(SAVE_EVERY_MS, true, { signal: over.signal }).catch(() => false)) await save();
    await save();
  }
  const outcomes = await Promise.allSettled([working, keepSaving()]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/** The person at this terminal, in their shell or in the interface of `--agent`. They have no time limit. */
export function personWorker(plan: RunPlan, choice: WorkerChoice, { handOver }: Takeover, draft: Draft): Worker {
  const open = openerFor(plan, choice);
  return {
    work: (attempt) =>
      supervise(attempt, Number.POSITIVE_INFINITY, async (files, signal) => {
        const { runner, cwd, confinement, checkout, patch } = attempt;
        const isApplied = patch !== undefined && checkout !== undefined && (await checkout.apply(patch));
        const { words, env } = open(attempt, files);
        const inside = (): Promise<void> =>
          runner.inTerminal(words, { role: 'worker', cwd, context: files.context, confinement, env, signal });
        await handOver({ attempt, isApplied }, checkout ? () => savingDraft(checkout, draft, inside) : inside);
        // A shell exits with the code of its last command, which says nothing of the work.
        return { outcome: 'finished' };
      }),
  };
}
