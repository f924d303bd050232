import type { JsonObject } from '../../sys/text/json.ts';
import { type Agent, type AgentEvent, option } from './agent.ts';
import { classifyError } from './errors.ts';
import { numberAt, objectsAt, textAt } from './fields.ts';

/** pi exits 0 whatever happened, so a message's `stopReason` is the only sign of an error. */
function assistantMessage(message: unknown): AgentEvent[] {
  const usage = {
    cost_usd: numberAt(message, 'usage.cost.total'),
    input_tokens: numberAt(message, 'usage.input', 'usage.cacheRead', 'usage.cacheWrite'),
    output_tokens: numberAt(message, 'usage.output'),
  };
  const events: AgentEvent[] = [{ type: 'usage', usage }];
  const stopReason = textAt(message, 'stopReason');
  if (stopReason === 'error' || stopReason === 'aborted') {
    const said = textAt(message, 'errorMessage') || stopReason;
    const status = Number(/^(?:[\w ]*API error \()?([45]\d\d)\b/.exec(said)?.[1] ?? 0);
    return [...events, { type: 'trouble', trouble: classifyError(said, status) }];
  }
  const text = objectsAt(message, 'content')
    .map((block) => textAt(block, 'text'))
    .join('');
  if (text) events.push({ type: 'text', text });
  return stopReason === 'toolUse' ? events : [...events, { type: 'done' }];
}

function read(event: JsonObject): AgentEvent[] {
  switch (event.type) {
    case 'session':
      return [{ type: 'conversation', id: textAt(event, 'id') }];
    case 'message_end':
      return textAt(event, 'message.role') === 'assistant' ? assistantMessage(event.message) : [];
    case 'tool_execution_start':
      return [{ type: 'tool', name: textAt(event, 'toolName'), input: event.args }];
    case 'turn_end':
      return textAt(event, 'message.stopReason') === 'toolUse' ? [{ type: 'turn' }] : [];
    default:
      return [];
  }
}

export const pi: Agent = {
  name: 'pi',
  // Without a version, npm on an older Node silently picks a far older pi.
  help: {
    install: 'npm install -g @earendil-works/pi-coding-agent@1.10.0 # needs Node 22.19 or later',
    login: '/login in pi',
  },
  supports: { max_turns: 'counted', budget_usd: 'counted' },
  invoke: ({ access, model, after, args }) => ({
    args: [
      ...['--print', '--mode', 'json'],
      ...(access === 'read' ? ['--tools', 'read,grep,find,ls'] : []),
      ...option('--model', model),
      ...option(after?.fork ? '--fork' : '--session', after?.conversation),
      ...args,
    ],
  }),
  reader: () => read,
};
