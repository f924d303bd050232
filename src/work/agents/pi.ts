import type { JsonObject } from '../../sys/text/json.ts';
import { type Agent, type AgentEvent, option } from './agent.ts';
import { classifyError } from './errors.ts';
import { numberAt, objectsAt, textAt } from './fields.ts';
import { piTrust } from './trust.ts';

/** The usage of a message, a tool's result, a compaction or an entry in the session. */
function usageOf(part: unknown): AgentEvent {
  const usage = {
    cost_usd: numberAt(part, 'usage.cost.total'),
    input_tokens: numberAt(part, 'usage.input', 'usage.cacheRead', 'usage.cacheWrite'),
    output_tokens: numberAt(part, 'usage.output'),
  };
  return { type: 'usage', usage };
}

/** pi exits 0 whatever happened, so a message's `stopReason` is the only sign of an error. */
function assistantMessage(message: unknown): AgentEvent[] {
  const events = [usageOf(message)];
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
      return textAt(event, 'message.role') === 'assistant' ? assistantMessage(event.message) : [usageOf(event.message)];
    case 'compaction_end':
      return [usageOf(event.result)];
    case 'entry_appended':
      return textAt(event, 'entry.type') === 'usage' ? [usageOf(event.entry)] : [];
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
  invoke: (call) => ({
    args: [
      ...['--print', '--mode', 'json'],
      ...(call.access === 'read' ? ['--tools', 'read,grep,find,ls'] : []),
      ...piTrust(call),
      ...option('--model', call.model),
      ...option(call.after?.fork ? '--fork' : '--session', call.after?.conversation),
      ...call.args,
    ],
  }),
  reader: () => read,
};
