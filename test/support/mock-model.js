import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

export const TOKENS = { input: 100, output: 20 };

const SHELL_TOOLS = { Bash: 'command', bash: 'command', exec_command: 'cmd' };
const ERROR_TYPES = { 401: 'authentication_error', 404: 'not_found_error', 429: 'rate_limit_error' };

function anthropicEvents({ text, tool, input }, id, model) {
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  const usage = { input_tokens: TOKENS.input, output_tokens: 1 };
  const stop_reason = tool ? 'tool_use' : 'end_turn';
  return [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: TOKENS.output } },
    { type: 'message_stop' },
  ];
}

function openAiEvents({ text, tool, input }, id) {
  const item = tool
    ? { type: 'function_call', call_id: `call_${id}`, name: tool, arguments: JSON.stringify(input) }
    : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
  const usage = {
    input_tokens: TOKENS.input,
    output_tokens: TOKENS.output,
    total_tokens: TOKENS.input + TOKENS.output,
  };
  return [
    { type: 'response.created', response: { id: `resp_${id}` } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${id}`, usage } },
  ];
}

/** Turns `{shell}` into a call of whichever shell tool the CLI offers. */
function withShellTool(step, tools) {
  if (!step.shell) return step;
  const tool = tools.find((name) => name in SHELL_TOOLS) ?? 'bash';
  return { tool, input: { [SHELL_TOOLS[tool]]: step.shell, ...(tool === 'bash' && { description: 'Run it' }) } };
}

function refuse(response, { status, headers, error }) {
  response.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1', ...headers });
  const type = ERROR_TYPES[status] ?? 'api_error';
  response.end(JSON.stringify({ type: 'error', error: { type, message: `mock ${status}`, ...error } }));
}

/**
 * A model on loopback that speaks the streamed Anthropic Messages and OpenAI Responses APIs.
 * `respond({raw, body, tools, toolResults})` gives `{text}`, `{shell}`, `{tool, input}` or `{status, headers, error}`.
 */
export async function startMockModel(respond) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await readText(incoming).catch(() => '');
    const api = /\/(messages|responses)(?:\?|$)/.exec(incoming.url)?.[1];
    if (!api || !raw) return refuse(response, { status: 404 });
    const body = JSON.parse(raw);
    const tools = (body.tools ?? []).map(({ name }) => name);
    const toolResults = raw.match(/"type":"(?:tool_result|function_call_output)"/g)?.length ?? 0;
    const request = { raw, body, tools, toolResults };
    const id = requests.push(request);
    const step = withShellTool(await respond(request), tools);
    if (step.status) return refuse(response, step);
    const events = api === 'messages' ? anthropicEvents(step, id, body.model) : openAiEvents(step, id);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A model that takes these steps in each conversation, and then says "Done." */
export function inSteps(...steps) {
  return ({ toolResults }) => steps[toolResults] ?? { text: 'Done.' };
}

/** The latest tool result in a request. codex answers a slow command with a `session` to wait for. */
function lastToolResult({ messages, input }) {
  if (messages) {
    const { content, is_error } = messages
      .flatMap((each) => each.content)
      .findLast(({ type }) => type === 'tool_result');
    return { ok: !is_error, output: typeof content === 'string' ? content : JSON.stringify(content) };
  }
  const { output } = input.findLast(({ type }) => type === 'function_call_output');
  const session = /^Process running with session ID (\d+)/m.exec(output)?.[1];
  return { ok: /^Process exited with code 0$/m.test(output), output, session };
}

/** A model that runs `commands` in one conversation, and adds `{command, ok, output}` to `results` as each ends. */
export function runningCommands(commands, results) {
  let earlier = '';
  return ({ body, tools, toolResults }) => {
    if (tools.length === 0 || results.length === commands.length) return { text: 'Done.' };
    if (toolResults > 0) {
      const { ok, output, session } = lastToolResult(body);
      earlier += output;
      if (session) return { tool: 'write_stdin', input: { session_id: Number(session), yield_time_ms: 30_000 } };
      results.push({ command: commands[results.length], ok, output: earlier });
      earlier = '';
    }
    return results.length < commands.length ? { shell: commands[results.length] } : { text: 'Done.' };
  };
}
