import { basename } from 'node:path';
import * as z from 'zod';
import { didYouMean, oneLine } from '../sys/text/phrases.ts';
import { strictObject, text, wholeNumber } from './primitives.ts';

export const BUILT_IN_AGENTS: readonly string[] = ['claude', 'codex', 'opencode', 'pi', 'acp'];

/** Well-known programs that speak the Agent Client Protocol, with the arguments that make them do so. */
export const ACP_AGENTS: ReadonlyMap<string, string[]> = new Map([
  ['gemini', ['--acp']],
  ['copilot', ['--acp']],
  ['cursor-agent', ['acp']],
  ['goose', ['acp']],
  ['qwen', ['--acp']],
  ['kimi', ['acp']],
  ['kiro-cli', ['acp']],
  ['claude-agent-acp', []],
  ['codex-acp', []],
]);

export function unknownAgentMessage(name: string, known: readonly string[]): string {
  const args = ACP_AGENTS.get(name);
  if (args) return `${name} runs over the Agent Client Protocol. Write {name: acp, program: ${name}, args: [${args}]}.`;
  return `there is no agent "${oneLine(name)}".${didYouMean(name, known)} The agents are ${known.join(', ')}.`;
}

/** What messages call an agent. */
export const agentLabel = ({ name, program }: Pick<AgentSettings, 'name' | 'program'>): string =>
  name === 'acp' && program ? basename(program) : name;

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

export interface AgentSettings {
  name: string;
  /** The CLI's path, absolute or from the root, or another name for it on PATH. */
  program?: string;
  model?: string;
  /** For `acp`: the agent's own mode, when it may write. */
  permission_mode?: string;
  prompt?: string;
  /** Extra arguments for the CLI, placed after create-loop's own. */
  args?: string[];
  max_turns?: number;
  budget_usd?: number;
  price?: Price;
  /** Whether a worker runs in its own interface, in a tmux pane. */
  interactive?: boolean;
}

export const dollars = z.number().positive('must be more than zero.');

/** The first words of a command. Agents read patterns and shell syntax differently, so it has none. */
export const allowedCommand = text.refine(
  (command) => !/[*?()$`;|&<>\n]/.test(command),
  'must be the first words of one command, such as "npm test", with no wildcard, variable or operator. Any arguments may follow them.',
);

const name = text.toLowerCase().meta({ examples: [...BUILT_IN_AGENTS] });

const perMillion = z.number().min(0, 'must not be negative.');

export const agentShape = {
  name,
  program: text.optional(),
  model: text.optional(),
  permission_mode: text.optional(),
  prompt: text.optional(),
  args: z.array(z.string()).optional(),
  max_turns: wholeNumber(1).optional(),
  budget_usd: dollars.optional(),
  price: strictObject({ input: perMillion, output: perMillion }).optional(),
};

/** What is wrong with a combination of settings. */
export function agentProblem({ name, program, permission_mode, interactive }: AgentSettings): string | undefined {
  if (name !== 'acp')
    return (
      permission_mode && `has a permission_mode, which is only for acp. Give ${oneLine(name)} its own flag in args.`
    );
  if (!program) return 'needs a program.\nWrite {name: acp, program: gemini, args: [--acp]}.';
  return interactive ? 'cannot be interactive, since the protocol has no interface to show.' : undefined;
}

/** Why a budget, its own or the run's, cannot be kept for an agent. */
export function budgetProblem(
  { name, budget_usd, price, interactive }: AgentSettings,
  runBudgetUsd: number | undefined,
  reportsCost = name !== 'codex' && name !== 'acp',
): string | undefined {
  if ((budget_usd ?? runBudgetUsd) === undefined) return undefined;
  if (interactive) return 'is interactive, so its cost is unknown.\nRemove budget_usd, and limit it with max_duration.';
  if (reportsCost || price) return undefined;
  return 'reports no cost as it works, so budget_usd needs its price.\nAdd dollars for a million tokens to the agent, as in "price: {input: 1.25, output: 10}".';
}

function checked(settings: AgentSettings, context: z.RefinementCtx): AgentSettings {
  const message = agentProblem(settings);
  if (message) context.addIssue({ code: 'custom', message });
  return settings;
}

const byName = name.transform((only) => ({ name: only }));

export const agentSchema = z.union([byName, strictObject(agentShape)]).transform(checked);

/** An agent that has a whole attempt to itself, unlike a reviewer or a step's. */
export const workerAgentSchema = z
  .union([byName, strictObject({ ...agentShape, interactive: z.boolean().optional() })])
  .transform(checked);
