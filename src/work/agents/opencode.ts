import { type JsonObject, toJson, valueAt } from '../../sys/text/json.ts';
import { type Agent, type AgentCall, type AgentError, type AgentEvent, option, withoutShellTimeout } from './agent.ts';
import { classifyError, refusedCommand } from './errors.ts';
import { numberAt, summarizeInput, textAt } from './fields.ts';

/** opencode's error text for a tool call that a permission denied. */
const REFUSED = /^The user (?:rejected permission|has specified a rule)/;

function permissions({ access, folder, allow }: AgentCall): JsonObject {
  return {
    // The key is a pattern for `bash`. The name itself would replace the user's `"bash": "deny"`, and so allow anything.
    ...(allow.length > 0 && { 'bas?': Object.fromEntries(allow.map((command) => [`${command} *`, 'allow'])) }),
    ...(access === 'read' && { edit: 'deny', bash: 'deny', task: 'deny' }),
    ...(folder && { external_directory: { [`${folder}/*`]: 'allow' } }),
  };
}

function toolUse(part: unknown): AgentEvent[] {
  const name = textAt(part, 'tool');
  const input = valueAt(part, 'state.input');
  const call: AgentEvent = { type: 'tool', name, input };
  if (!REFUSED.test(textAt(part, 'state.error'))) return [call];
  if (name === 'bash') return [call, refusedCommand(summarizeInput(input))];
  const action = `${name} ${summarizeInput(input)}`;
  return [call, { type: 'refused', action, allow: 'To allow it, add a rule under "permission" in opencode.json.' }];
}

function stepFinish(part: unknown): AgentEvent[] {
  const usage = {
    cost_usd: numberAt(part, 'cost'),
    input_tokens: numberAt(part, 'tokens.input', 'tokens.cache.read', 'tokens.cache.write'),
    output_tokens: numberAt(part, 'tokens.output', 'tokens.reasoning'),
  };
  return [{ type: 'usage', usage }, { type: textAt(part, 'reason') === 'tool-calls' ? 'turn' : 'done' }];
}

function errorIn(error: unknown): AgentError {
  const name = textAt(error, 'name');
  const waitSeconds = Number(textAt(error, 'data.responseHeaders.retry-after'));
  const retryAt = waitSeconds ? Date.now() + waitSeconds * 1000 : undefined;
  const found = classifyError(textAt(error, 'data.message') || name, numberAt(error, 'data.statusCode'), retryAt);
  return name === 'ProviderAuthError' ? { ...found, kind: 'login' } : found;
}

function read(event: JsonObject): AgentEvent[] {
  switch (event.type) {
    case 'step_start':
      return [{ type: 'conversation', id: textAt(event, 'sessionID') }];
    case 'text':
      return [{ type: 'text', text: textAt(event, 'part.text') }];
    case 'tool_use':
      return toolUse(event.part);
    case 'step_finish':
      return stepFinish(event.part);
    case 'error':
      return [{ type: 'trouble', trouble: errorIn(event.error) }];
    default:
      return [];
  }
}

export const opencode: Agent = {
  name: 'opencode',
  help: { install: 'npm install -g opencode-ai', login: 'opencode auth login' },
  supports: { max_turns: 'counted', budget_usd: 'counted' },
  retriesSilently: true,
  invoke: (call) => ({
    args: [
      ...['run', '--format', 'json'],
      // Without a title, opencode pays for a request of its own to make one up.
      ...(call.after ? ['--session', call.after.conversation] : ['--title', 'create-loop']),
      ...(call.after?.fork ? ['--fork'] : []),
      ...option('--model', call.model),
      ...call.args,
    ],
    env: {
      // It takes its folder from PWD.
      PWD: call.cwd,
      OPENCODE_PERMISSION: toJson(permissions(call)),
      ...withoutShellTimeout('OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS'),
    },
  }),
  reader: () => read,
};
