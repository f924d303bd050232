import { isObject, type JsonObject, toJson } from '../../sys/text/json.ts';
import { type Agent, type AgentError, type AgentEvent, type Limit, option, withoutShellTimeout } from './agent.ts';
import { permissions } from './claude-permissions.ts';
import { classifyError, refusedCommand } from './errors.ts';
import { numberAt, objectsAt, summarizeInput, textAt } from './fields.ts';

const INPUT_TOKENS = ['usage.input_tokens', 'usage.cache_creation_input_tokens', 'usage.cache_read_input_tokens'];
const LIMITS: Record<string, Limit> = { error_max_turns: 'max_turns', error_max_budget_usd: 'budget_usd' };
const KINDS: Record<string, AgentError['kind']> = {
  authentication_failed: 'login',
  billing_error: 'billing',
  model_not_found: 'setup',
  rate_limit: 'quota',
  server_error: 'outage',
};

function refusal(denial: JsonObject): AgentEvent {
  const tool = textAt(denial, 'tool_name');
  const gist = summarizeInput(denial.tool_input);
  if (tool === 'Bash') return refusedCommand(gist);
  const allow = `To allow it, set the agent's args to ${toJson(['--allowedTools', tool])}.`;
  return { type: 'refused', action: `${tool} ${gist}`, allow };
}

function contentOf(message: unknown): AgentEvent[] {
  return objectsAt(message, 'content').flatMap((block): AgentEvent[] => {
    if (block.type === 'text') return [{ type: 'text', text: textAt(block, 'text') }];
    return block.type === 'tool_use' ? [{ type: 'tool', name: textAt(block, 'name'), input: block.input }] : [];
  });
}

/**
 * The cost of a call. `total_cost_usd` includes earlier calls of a resumed conversation, so it is only the fallback.
 */
function costOf({ model_usage_since_last_result: models, total_cost_usd: total }: JsonObject): number {
  if (!isObject(models)) return Number(total) || 0;
  return Object.values(models).reduce<number>((sum, usage) => sum + numberAt(usage, 'costUSD'), 0);
}

function reader(): (event: JsonObject) => AgentEvent[] {
  const counted = { messages: new Set<string>(), input: 0, output: 0 };
  let resetsAt: number | undefined;
  let errorName = '';

  function trouble(message: string, status: number, retryAt?: number): AgentEvent {
    const found = classifyError(message, status, resetsAt ?? retryAt);
    return { type: 'trouble', trouble: { ...found, kind: KINDS[errorName] ?? found.kind } };
  }

  /** Each block of a message is an event of its own, and repeats the message's usage. */
  function tokensOf(message: unknown): AgentEvent[] {
    const id = textAt(message, 'id');
    if (counted.messages.has(id)) return [];
    counted.messages.add(id);
    const usage = {
      input_tokens: numberAt(message, ...INPUT_TOKENS),
      output_tokens: numberAt(message, 'usage.output_tokens'),
    };
    counted.input += usage.input_tokens;
    counted.output += usage.output_tokens;
    return [{ type: 'usage', usage }];
  }

  function restOfUsage(result: JsonObject): AgentEvent {
    const usage = {
      cost_usd: costOf(result),
      input_tokens: Math.max(0, numberAt(result, ...INPUT_TOKENS) - counted.input),
      output_tokens: Math.max(0, numberAt(result, 'usage.output_tokens') - counted.output),
    };
    return { type: 'usage', usage };
  }

  function ending(result: JsonObject): AgentEvent {
    const limit = LIMITS[textAt(result, 'subtype')];
    if (limit) return { type: 'limit', limit };
    // A failed result still has the subtype "success".
    if (!result.is_error) return { type: 'done', data: result.structured_output };
    const message = textAt(result, 'result') || textAt(result, 'errors.0') || textAt(result, 'subtype');
    return trouble(message, numberAt(result, 'api_error_status'));
  }

  function retry(event: JsonObject): AgentEvent {
    const status = numberAt(event, 'error_status');
    errorName = textAt(event, 'error');
    const message = status ? `API error ${status} (${errorName})` : 'No connection to the API';
    return trouble(message, status, Date.now() + numberAt(event, 'retry_delay_ms'));
  }

  return (event) => {
    switch (event.type) {
      case 'system':
        if (event.subtype === 'init') return [{ type: 'conversation', id: textAt(event, 'session_id') }];
        return event.subtype === 'api_retry' ? [retry(event)] : [];
      case 'rate_limit_event': {
        const isRejected = textAt(event, 'rate_limit_info.status') === 'rejected';
        resetsAt = (isRejected && numberAt(event, 'rate_limit_info.resetsAt') * 1000) || undefined;
        return [];
      }
      case 'assistant':
        // An API error arrives as a message that no model wrote. The result repeats its text.
        errorName = textAt(event, 'error');
        return errorName ? [] : [...tokensOf(event.message), ...contentOf(event.message)];
      case 'result':
        return [restOfUsage(event), ...objectsAt(event, 'permission_denials').map(refusal), ending(event)];
      default:
        return [];
    }
  };
}

export const claude: Agent = {
  name: 'claude',
  help: { install: 'npm install -g @anthropic-ai/claude-code', login: 'claude auth login', key: 'ANTHROPIC_API_KEY' },
  supports: { max_turns: 'flag', budget_usd: 'flag', schema: ({ type }) => type === 'object' },
  invoke: (call) => ({
    args: [
      ...permissions(call),
      ...option('--add-dir', call.folder),
      ...option('--model', call.model),
      ...option('--max-turns', call.maxTurns),
      ...option('--max-budget-usd', call.budgetUsd),
      ...option('--json-schema', call.schema?.json),
      ...option('--resume', call.after?.conversation),
      ...(call.after?.fork ? ['--fork-session'] : []),
      ...['--print', '--output-format', 'stream-json', '--verbose'],
      ...call.args,
    ],
    env: withoutShellTimeout('BASH_DEFAULT_TIMEOUT_MS', 'BASH_MAX_TIMEOUT_MS'),
  }),
  reader,
};
