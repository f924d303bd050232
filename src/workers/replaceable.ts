import { agentNamed } from '../agents/named.ts';
import { limitWarnings } from '../agents/settings.ts';
import { UsageError } from '../errors.ts';
import type { AttemptResult } from '../exec/attempt-result.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { AgentSettings } from '../spec/agent.ts';
import type { Loop } from '../spec/loop.ts';
import { Replanned } from '../steps/result.ts';
import { agentWorker } from './agent-worker.ts';
import type { RunPlan } from './plan.ts';
import { shellWorker } from './shell-worker.ts';
import type { Worker } from './worker.ts';

/** Makes the loop's doc, which an agent's prompt includes. */
export type DocRenderer = (loop: Loop) => string;

export interface WorkerChoice {
  /** The flags `--worker` and `--agent`. */
  worker?: string;
  agent?: string;
  warn(message: string): void;
  renderDoc: DocRenderer;
}

/** `--agent` keeps the spec's prompt and limits, and its model and arguments only if it names the same agent. */
function agentSettings({ loop }: RunPlan, flag: string | undefined): AgentSettings | undefined {
  const own = loop.spec.runtime.agent;
  const name = flag?.toLowerCase();
  return name === undefined || name === own?.name ? own : { ...own, name, model: undefined, args: undefined };
}

/** Undefined if neither a flag nor the spec names an agent. */
function chosenAgent(plan: RunPlan, choice: WorkerChoice, { diagnose = false } = {}): Worker | undefined {
  const settings = agentSettings(plan, choice.agent);
  if (!settings) return undefined;
  const agent = agentNamed(settings.name, plan.agents);
  for (const warning of limitWarnings(agent, settings, plan.loop.spec.runtime)) choice.warn(warning);
  return agentWorker(plan.loop, agent, settings, { doc: choice.renderDoc(plan.loop), diagnose });
}

/** The worker that a flag or the spec names. A replan replaces it. */
export class ReplaceableWorker implements Worker {
  readonly #choice: WorkerChoice;
  #current?: Worker;

  constructor(choice: WorkerChoice) {
    this.#choice = choice;
  }

  /** Switches to a plan, or throws and keeps the current one. Running steps switch at their next boundary. */
  async adopt(plan: RunPlan): Promise<void> {
    const next: Worker = await this.#choose(plan, () => this.#current !== next);
    next.requireReady?.();
    this.#current = next;
  }

  async work(attempt: Attempt): Promise<AttemptResult> {
    for (;;) {
      try {
        return await (this.#current as Worker).work(attempt);
      } catch (error) {
        if (!(error instanceof Replanned)) throw error;
      }
    }
  }

  async #choose(plan: RunPlan, isOutdated: () => boolean): Promise<Worker> {
    const { loop, program } = plan;
    const { worker: flag } = this.#choice;
    const agent = flag === undefined ? chosenAgent(plan, this.#choice) : undefined;
    if (agent) return agent;
    if (flag === undefined && program)
      return (await import('./steps-worker.ts')).stepsWorker(loop, program, isOutdated);
    const command = flag ?? loop.spec.runtime.worker;
    if (command?.trim()) return shellWorker(command, loop.spec.runtime.timeout);
    throw new UsageError(
      `${loop.spec.loop_slug} has no worker.\n  Add --agent claude or --worker './fix.sh "$LOOP_TARGET_ID"', or set one under runtime in its spec.`,
    );
  }
}

/** The read-only agent of `--diagnose`. */
export function diagnosingAgent(plan: RunPlan, choice: WorkerChoice): Worker {
  const agent = chosenAgent(plan, choice, { diagnose: true });
  if (!agent) throw new UsageError('--diagnose asks an agent. Add --agent claude, or set runtime.agent in the spec.');
  agent.requireReady?.();
  return agent;
}
