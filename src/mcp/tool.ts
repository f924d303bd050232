import type { CallToolResult, McpServer, ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { strictObject, text } from '../spec/primitives.ts';
import { expectedError, LoopError } from '../sys/errors.ts';
import { printable } from '../sys/text/phrases.ts';
import { MAX_REPLY_LENGTH, shorten } from './shorten.ts';

export const loopInput = text
  .optional()
  .describe("A slug in loops/, or a spec's path. Optional when there is only one.");

/** What a client goes by when it decides whether to ask its user first. */
const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  /** It may replace a file, or run the spec's commands, which can do anything. */
  acts: { readOnlyHint: false, destructiveHint: true },
  steers: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
} satisfies Record<string, ToolAnnotations>;

const leftOut = z
  .record(z.string(), z.int())
  .optional()
  .describe('For each list or text that was cut short: how many items or characters are missing from its end.');

interface Definition<Input extends z.ZodRawShape> {
  name: string;
  description: string;
  effect: keyof typeof EFFECTS;
  input: Input;
  output: z.ZodObject;
  call(input: z.output<z.ZodObject<Input>>, signal: AbortSignal): object | Promise<object>;
}

/** Adds itself to a server. */
export type Tool = (server: McpServer) => void;

async function replyTo(call: () => object | Promise<object>): Promise<CallToolResult> {
  try {
    const reply = shorten(await call());
    if (!reply) throw new LoopError('The reply is too large. Use the create-loop command, with --json.');
    return { content: [{ type: 'text', text: JSON.stringify(reply) }], structuredContent: reply };
  } catch (error) {
    const expected = expectedError(error);
    if (!expected) throw error;
    return { content: [{ type: 'text', text: printable(expected.message.slice(0, MAX_REPLY_LENGTH)) }], isError: true };
  }
}

export function tool<Input extends z.ZodRawShape>(definition: Definition<Input>): Tool {
  const { name, description, effect, input, output, call } = definition;
  const inputSchema: z.ZodObject = strictObject(input);
  // Loose, since a report may gain keys.
  const outputSchema = output.extend({ left_out: leftOut }).loose();
  return (server) =>
    server.registerTool(
      name,
      { description, inputSchema, outputSchema, annotations: EFFECTS[effect] },
      (given, { mcpReq }) => replyTo(() => call(given as z.output<z.ZodObject<Input>>, mcpReq.signal)),
    );
}
