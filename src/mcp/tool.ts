import type { CallToolResult, McpServer, ServerContext, ToolAnnotations } from '@modelcontextprotocol/server';
import type * as z from 'zod';
import { strictObject, text } from '../spec/primitives.ts';
import { expectedError, LoopError } from '../sys/errors.ts';
import { oneLine, printable } from '../sys/text/phrases.ts';
import { MAX_REPLY_LENGTH, shorten } from './shorten.ts';

export const loopInput = text
  .optional()
  .describe("A slug in loops/, or a spec's path. Optional when there is only one.");

/** For a tool that can be narrowed to one repository. */
export const placeInput = {
  loop: loopInput,
  repo: text.optional().describe('Only this one of runtime.repositories.'),
};

/** What a client goes by when it decides whether to ask its user first. */
const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  /** It may replace a file, or run the spec's commands, which can do anything. */
  acts: { readOnlyHint: false, destructiveHint: true },
  steers: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
} satisfies Record<string, ToolAnnotations>;

/** A client gives up on a call that is silent for a minute. */
const PROGRESS_EVERY_MS = 5000;

interface Call {
  signal: AbortSignal;
  /** Says what it is doing now, for the next notice of progress. */
  doing(message: string): void;
}

interface Definition<Input extends z.ZodRawShape> {
  name: string;
  description: string;
  effect: keyof typeof EFFECTS;
  input: Input;
  call(input: z.output<z.ZodObject<Input>>, call: Call): object | Promise<object>;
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

/** Sends progress for as long as `work` takes, if the client asked for it. */
async function withProgress<Result>({ mcpReq }: ServerContext, work: (call: Call) => Promise<Result>): Promise<Result> {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  let message: string | undefined;
  const timer = setInterval(() => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone needs none.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  }, PROGRESS_EVERY_MS);
  try {
    return await work({ signal: mcpReq.signal, doing: (text) => (message = oneLine(text, 200)) });
  } finally {
    clearInterval(timer);
  }
}

/** A tool lists no schema of its reply, since a client puts the whole list in its model's context. */
export function tool<Input extends z.ZodRawShape>(definition: Definition<Input>): Tool {
  const { name, description, effect, input } = definition;
  const inputSchema: z.ZodObject = strictObject(input);
  return (server) =>
    server.registerTool(name, { description, inputSchema, annotations: EFFECTS[effect] }, (given, context) =>
      withProgress(context, (call) => replyTo(() => definition.call(given as z.output<z.ZodObject<Input>>, call))),
    );
}
