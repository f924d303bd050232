import type { AgentSettings } from '../../spec/agent.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Rung } from '../../spec/runtime.ts';
import { rungsOf } from '../../spec/runtime.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { UsageError } from '../../sys/errors.ts';
import { agentNamed, isNamedBy, settingsFromFlag } from '../agents/named.ts';
import { requireBudgetKept, turnsWarning } from '../agents/settings.ts';
import type { Attempt } from '../attempt.ts';
import { Replanned } from '../steps/result.ts';
import { agentWorker } from './agent-worker.ts';
import { interactiveWorker } from './interactive-worker.ts';
import { requiringNamedFiles } from './named-files.ts';
import type { RunPlan } from './plan.ts';
import { shellWorker } from './shell-worker.ts';
import type { Worker } from './worker.ts';

/** Makes the part of an agent's prompt that describes the loop. */
export type BriefRenderer = (loop: Loop) => string;

export interface WorkerChoice {
  /** The flags `--worker` and `--agent`. */
  worker?: string;
  agent?: string;
  warn(message: string): void;
  renderBrief: BriefRenderer;
}

/** The spec's last agent, or that of `--agent`. That keeps the spec's prompt and limits, and for the same agent its model and arguments. */
export function agentSettings(plan: RunPlan, flag: string | undefined): AgentSettings | undefined {
  const agents = rungsOf(plan.loop.spec.runtime).flatMap(({ agent }) => agent ?? []);
  if (flag === undefined) return agents.at(-1);
  const { prompt, max_turns, budget_usd, interactive } = agents.at(-1) ?? {};
  const same = agents.findLast((agent) => isNamedBy(flag, agent));
  return same ?? { prompt, max_turns, budget_usd, interactive, ...settingsFromFlag(flag, plan.agents) };
}

/** A `--worker` or `--agent` flag replaces the whole list. */
export const replacesRungs = ({ worker, agent }: Pick<WorkerChoice, 'worker' | 'agent'>): boolean =>
  (worker ?? agent) !== undefined;

function workerForAgent(plan: RunPlan, given: AgentSettings, choice: WorkerChoice, { diagnose = false } = {}): Worker {
  const settings = diagnose ? { ...given, interactive: false } : given;
  const agent = agentNamed(settings.name, plan.agents);
  requireBudgetKept(agent, settings, plan.loop.spec.runtime.budget_usd);
  const warning = turnsWarning(agent, settings);
  if (warning) choice.warn(warning);
  if (settings.interactive) return interactiveWorker(plan.loop, agent, settings, choice.renderBrief(plan.loop));
  return agentWorker(plan.loop, agent, settings, { brief: choice.renderBrief(plan.loop), diagnose });
}

/** The workers that a flag or the spec names, one for each rung. A replan replaces them. */
export class ReplaceableWorker implements Worker {
  readonly #choice: WorkerChoice;
  #rungs: Worker[] = [];

  constructor(choice: WorkerChoice) {
    this.#choice = choice;
  }

  /** Switches to a plan, or throws and keeps the current one. Running steps switch at their next boundary. */
  async adopt(plan: RunPlan): Promise<void> {
    const { worker, agent } = this.#choice;
    const flagged: Rung = worker === undefined ? { agent: agentSettings(plan, agent) } : { worker };
    const next: Worker[] = [];
    for (const [index, rung] of (replacesRungs(this.#choice) ? [flagged] : rungsOf(plan.loop.spec.runtime)).entries()) {
      const made = await this.#workerFor(plan, rung, index, () => this.#rungs !== next);
      next.push(rung.agent ? made : requiringNamedFiles(made, rung, plan.loop));
    }
    for (const each of next) each.requireReady?.();
    this.#rungs = next;
  }

  async work(attempt: Attempt): Promise<AttemptResult> {
    for (;;) {
      try {
        return await ((this.#rungs[attempt.rung ?? 0] ?? this.#rungs.at(-1)) as Worker).work(attempt);
      } catch (error) {
        if (!(error instanceof Replanned)) throw error;
      }
    }
  }

  async #workerFor(
    plan: RunPlan,
    { worker, agent, steps }: Rung,
    index: number,
    isOutdated: () => boolean,
  ): Promise<Worker> {
    const { loop } = plan;
    const program = steps && plan.programs[index];
    if (agent) return workerForAgent(plan, agent, this.#choice);
    if (program) return (await import('./steps-worker.ts')).stepsWorker(loop, program, isOutdated);
    if (worker?.trim()) return shellWorker(worker, loop.spec.runtime.timeout);
    throw new UsageError(
      `${loop.spec.loop_slug} has no worker.\n  Add --agent claude or --worker './fix.sh "$LOOP_TARGET_ID"', or set one under runtime in its spec.`,
    );
  }
}

/** The read-only agent of `--diagnose`. */
export function diagnosingAgent(plan: RunPlan, choice: WorkerChoice): Worker {
  const settings = agentSettings(plan, choice.agent);
  if (!settings)
    throw new UsageError('--diagnose asks an agent. Add --agent claude, or set runtime.agent in the spec.');
  const agent = workerForAgent(plan, settings, choice, { diagnose: true });
  agent.requireReady?.();
  return agent;
}
