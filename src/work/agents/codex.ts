import { isObject, type JsonObject } from '../../sys/text/json.ts';
import { type Agent, type AgentCall, type AgentEvent, option } from './agent.ts';
import { sandboxOpenings } from './codex-sandbox.ts';
import { CodexTokens } from './codex-tokens.ts';
import { classifyError } from './errors.ts';
import { objectsAt, textAt } from './fields.ts';
import { codexTrust } from './trust.ts';

const NOT_TOOLS = ['agent_message', 'reasoning', 'error'];

/** Whether every object in a schema requires all its properties and allows no others, as `--output-schema` demands. */
function isStrictSchema(schema: unknown): boolean {
  if (typeof schema !== 'object' || schema === null) return true;
  if (isObject(schema) && schema.type === 'object') {
    const required = Array.isArray(schema.required) ? schema.required : [];
    const hasOptional = Object.keys(schema.properties ?? {}).some((key) => !required.includes(key));
    if (hasOptional || schema.additionalProperties !== false) return false;
  }
  return Object.values(schema).every(isStrictSchema);
}

function errorEvent(message: string): AgentEvent {
  const status = Number(/\bstatus"?:? ?(\d{3})\b/.exec(message)?.[1] ?? 0);
  return { type: 'trouble', trouble: classifyError(message, status) };
}

function started(item: unknown): AgentEvent[] {
  const type = textAt(item, 'type');
  if (type === 'command_execution') return [{ type: 'tool', name: 'shell', input: item }];
  return type === 'mcp_tool_call' ? [{ type: 'tool', name: textAt(item, 'tool'), input: item }] : [];
}

function completed(item: unknown): AgentEvent[] {
  if (textAt(item, 'status') === 'declined') {
    const allow = "To allow it, change the rules in codex's own settings, or widen its sandbox in the agent's args.";
    return [{ type: 'refused', action: textAt(item, 'command'), allow }];
  }
  switch (textAt(item, 'type')) {
    case 'agent_message':
      return [{ type: 'text', text: textAt(item, 'text') }];
    case 'file_change':
      return objectsAt(item, 'changes').map((input) => ({ type: 'tool', name: 'edit', input }));
    case 'web_search':
      return [{ type: 'tool', name: 'search', input: item }];
    // An item of this type is only a warning.
    case 'error':
      return [{ type: 'note', text: textAt(item, 'message') }];
    default:
      return [];
  }
}

function reader(call: AgentCall): (event: JsonObject) => AgentEvent[] {
  let tokens = new CodexTokens('', call);

  return (event) => {
    switch (event.type) {
      case 'thread.started': {
        const id = textAt(event, 'thread_id');
        tokens = new CodexTokens(id, call);
        return [{ type: 'conversation', id }];
      }
      case 'item.started':
        return started(event.item);
      case 'item.completed': {
        const events: AgentEvent[] = [...completed(event.item), { type: 'usage', usage: tokens.recorded() }];
        return NOT_TOOLS.includes(textAt(event, 'item.type')) ? events : [...events, { type: 'turn' }];
      }
      case 'error':
        return [errorEvent(textAt(event, 'message'))];
      case 'turn.failed':
        return [errorEvent(textAt(event, 'error.message'))];
      case 'turn.completed':
        return [{ type: 'usage', usage: tokens.upTo(event.usage) }, { type: 'done' }];
      default:
        return [];
    }
  };
}

export const codex: Agent = {
  name: 'codex',
  help: { install: 'npm install -g @openai/codex', login: 'codex login', key: 'CODEX_API_KEY' },
  // Its events mark each tool call, of which a turn may have several, and give no cost.
  supports: {
    max_turns: 'none',
    budget_usd: 'none',
    schema: (schema) => schema.type === 'object' && isStrictSchema(schema),
  },
  invoke(call) {
    const { access, model, schema, after, args } = call;
    // codex refuses a repeated flag, so the user's choice of sandbox has to replace this one.
    const choosesSandbox = args.some((arg) => /^(?:-s$|--sandbox\b)/.test(arg));
    const sandbox = access === 'read' ? 'read-only' : 'workspace-write';
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check'],
        // A login shell resets PATH, which has `create-loop` and the checkout's own tools.
        ...['--config', 'allow_login_shell=false'],
        ...option('--sandbox', choosesSandbox && access === 'write' ? undefined : sandbox),
        ...(access === 'write' ? sandboxOpenings(call) : []),
        ...codexTrust(call),
        ...option('--model', model),
        ...option('--output-schema', schema?.file),
        ...args,
        ...option(after?.fork ? 'fork' : 'resume', after?.conversation),
        '-',
      ],
    };
  },
  reader,
};
