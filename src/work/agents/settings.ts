import { type AgentSettings, agentLabel, budgetProblem } from '../../spec/agent.ts';
import type { Loop } from '../../spec/loop.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Agent } from './agent.ts';
import type { AgentRequest } from './conversation.ts';

/** What a writing agent may run: `allow`, and the spec's own commands that show a target or test its fix. */
export function permittedCommands({ spec }: Loop): Pick<AgentRequest, 'commands' | 'allow'> {
  const own = [
    ...spec.target_discovery_command.map(({ run }) => run),
    ...spec.evidence_sources.map(({ command }) => command),
    ...spec.tests.map(({ run }) => run),
    spec.runtime.verify,
    ...spec.runtime.checks.map(({ run }) => run),
  ];
  return { commands: own.flatMap((command) => command?.trim() || []), allow: spec.runtime.allow };
}

/** Throws if a budget could not be kept. Validation cannot see this of an agent from a flag, a plugin or a step. */
export function requireBudgetKept(
  { supports }: Agent,
  settings: AgentSettings,
  runBudgetUsd: number | undefined,
): void {
  const problem = budgetProblem(settings, runBudgetUsd, supports.budget_usd !== 'none');
  if (problem) throw new UsageError(`${agentLabel(settings)} ${problem.replace('\n', '\n  ')}`);
}

export function turnsWarning({ name, supports }: Agent, { max_turns, interactive }: AgentSettings): string | undefined {
  if (max_turns === undefined) return undefined;
  if (interactive) return `${name} is interactive, so max_turns does not limit it. Limit it with timeout.`;
  if (supports.max_turns !== 'none') return undefined;
  return `${name} does not report its turns, so max_turns has no effect. Limit it with timeout.`;
}
