import * as z from 'zod';
import { didYouMean, oneLine } from '../sys/text/phrases.ts';
import { strictObject, text, wholeNumber } from './primitives.ts';

export const BUILT_IN_AGENTS: readonly string[] = ['claude', 'codex', 'opencode', 'pi'];

export function unknownAgentMessage(name: string, known: readonly string[]): string {
  return `there is no agent "${oneLine(name)}".${didYouMean(name, known)} The agents are ${known.join(', ')}.`;
}

export interface AgentSettings {
  name: string;
  /** The CLI's path, absolute or from the root, or another name for it on PATH. */
  program?: string;
  model?: string;
  prompt?: string;
  /** Extra arguments for the CLI, placed after create-loop's own. */
  args?: string[];
  max_turns?: number;
  budget_usd?: number;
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

export const agentShape = {
  name,
  program: text.optional(),
  model: text.optional(),
  prompt: text.optional(),
  args: z.array(z.string()).optional(),
  max_turns: wholeNumber(1).optional(),
  budget_usd: dollars.optional(),
};

const byName = name.transform((only) => ({ name: only }));

export const agentSchema = z.union([byName, strictObject(agentShape)]).transform((settings): AgentSettings => settings);

/** An agent that has a whole attempt to itself, unlike a reviewer or a step's. */
export const workerAgentSchema = z
  .union([byName, strictObject({ ...agentShape, interactive: z.boolean().optional() })])
  .transform((settings): AgentSettings => settings);
