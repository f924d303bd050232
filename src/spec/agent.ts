import * as z from 'zod';
import { record, text, wholeNumber } from './primitives.ts';

export const BUILT_IN_AGENTS = ['claude', 'codex', 'opencode', 'pi'] as const;

export interface AgentSettings {
  name: string;
  model?: string;
  prompt?: string;
  /** Passed to the CLI as they are, after create-loop's own. */
  args?: string[];
  max_turns?: number;
  budget_usd?: number;
}

export const dollars = z.number().positive('must be more than zero.');

const name = text.toLowerCase().meta({ examples: [...BUILT_IN_AGENTS] });

export const agentShape = {
  name,
  model: text.optional(),
  prompt: text.optional(),
  args: z.array(z.string()).optional(),
  max_turns: wholeNumber(1).optional(),
  budget_usd: dollars.optional(),
};

export const agentSchema = z
  .union([name.transform((only) => ({ name: only })), record(agentShape)])
  .transform((settings): AgentSettings => settings);
