import type { PromptResponse, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { costing } from '../../../state/attempt-result.ts';
import { messageOf } from '../../../sys/errors.ts';
import { toJson, valueAt } from '../../../sys/text/json.ts';
import type { AgentCall, AgentError, AgentEvent } from '../agent.ts';
import { classifyError } from '../errors.ts';
import { numberAt, summarizeInput, textAt } from '../fields.ts';
import { EDITS } from './permissions.ts';

const AUTHENTICATION_REQUIRED = -32000;
const HTTP_STATUS = /(?<![\w.,-])(?:40[1-48]|429|50[0-4]|529)(?!\w|[.,]\d)/;
const MAX_MESSAGE_LENGTH = 1024 * 1024;

const CUT_SHORT: Record<string, string> = {
  max_tokens: 'The reply was too long for the model.',
  refusal: "The model declined, under its maker's usage policy.",
};

/** The protocol has a code only for a missing login. Agents give a provider's status as the code, or in the words. */
export function errorFrom(error: unknown): AgentError {
  const code = numberAt(error, 'code');
  const data = valueAt(error, 'data');
  const message = data ? `${messageOf(error)} ${toJson(data)}` : messageOf(error);
  if (code === AUTHENTICATION_REQUIRED) return { kind: 'login', message };
  return classifyError(message, Number(HTTP_STATUS.exec(`${code} ${message}`)?.[0] ?? 0));
}

/** The cost of each conversation so far, because an agent reports only a running total. */
const totals = new Map<string, number>();

/** Turns what an agent says during one prompt into events. */
export class Updates {
  readonly #sessionId: string;
  readonly #access: AgentCall['access'];
  readonly #emit: (event: AgentEvent) => void;
  /** The tool calls under way. An update holds only what has changed. */
  readonly #tools = new Map<string, ToolCallUpdate & { isLogged?: boolean }>();
  /** Calls whose end an agent may never report. */
  readonly refused = new Set<string>();
  #message: { id?: string | null; text: string } = { text: '' };
  #costUsd: number;
  #contextTokens = 0;
  #hasFailed = false;

  constructor(sessionId: string, { access, after }: AgentCall, emit: (event: AgentEvent) => void) {
    this.#sessionId = sessionId;
    this.#access = access;
    this.#emit = emit;
    this.#costUsd = totals.get(after?.conversation ?? '') ?? 0;
  }

  add(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.#answered();
        if (update.messageId !== this.#message.id) this.flush();
        this.#message = {
          id: update.messageId,
          text: (this.#message.text + textAt(update.content, 'text')).slice(-MAX_MESSAGE_LENGTH),
        };
        break;
      case 'agent_thought_chunk':
        this.#answered();
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.toolCall(update);
        break;
      case 'usage_update':
        this.#contextTokens = update.used;
        if (update.cost?.currency === 'USD') this.#costIs(update.cost.amount);
        break;
      case 'notice':
        this.#emit({ type: 'note', text: [update.title, update.description].join(' ') });
        break;
      case 'session_info_update':
        // codex-acp gives a provider's error as an ordinary reply, and this is the only sign of it.
        this.#hasFailed ||= textAt(update, '_meta.codex.threadStatus.type') === 'systemError';
    }
  }

  /** Returns all that is known of the call. */
  toolCall(update: ToolCallUpdate): ToolCallUpdate {
    const known = this.#tools.get(update.toolCallId);
    const tool = { ...known, ...Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null)) };
    const { toolCallId, name, kind, title, status, rawInput, isLogged } = tool as NonNullable<typeof known>;
    const hasEnded = status === 'completed' || status === 'failed';
    const gist = summarizeInput(rawInput);
    if (!known) this.#answered();
    this.flush();
    if (!isLogged && (gist || hasEnded))
      this.#emit({ type: 'tool', name: name ?? kind ?? 'tool', input: gist || title });
    const merged = { ...tool, toolCallId, isLogged: isLogged || gist !== '' };
    if (!hasEnded) this.#tools.set(toolCallId, merged);
    else this.#toolEnded(merged);
    return merged;
  }

  /** Passes on the message that is arriving in pieces. */
  flush(): void {
    const { text } = this.#message;
    this.#message = { text: '' };
    if (text.trim()) this.#emit({ type: 'text', text: text.trim() });
  }

  /** The agent has finished with the prompt. */
  end(response: PromptResponse): void {
    const usage = {
      input_tokens: numberAt(response, 'usage.inputTokens', 'usage.cachedReadTokens', 'usage.cachedWriteTokens'),
      output_tokens: numberAt(response, 'usage.outputTokens'),
    };
    this.#emit({ type: 'usage', usage });
    const said = this.#hasFailed ? this.#message.text.trim() : CUT_SHORT[response.stopReason];
    if (said !== undefined) {
      this.fail(new Error(said));
      return;
    }
    this.flush();
    this.#emit(response.stopReason === 'max_turn_requests' ? { type: 'limit', limit: 'max_turns' } : { type: 'done' });
  }

  /** What was arriving is the agent's own wording of the error, and no reply of the model's. */
  fail(error: unknown): void {
    const trouble = errorFrom(error);
    if (this.#message.text.trim() !== trouble.message) this.#emit({ type: 'note', text: this.#message.text });
    this.#message = { text: '' };
    this.#emit({ type: 'trouble', trouble });
  }

  #answered(): void {
    this.#emit({ type: 'conversation', id: this.#sessionId });
  }

  #toolEnded({ toolCallId, kind, status, title }: ToolCallUpdate): void {
    this.#tools.delete(toolCallId);
    if (this.#access === 'read' && status === 'completed' && EDITS.includes(kind ?? ''))
      this.#emit({ type: 'wrote', action: title ?? 'an edit' });
    if ([...this.#tools.keys()].every((id) => this.refused.has(id)))
      this.#emit({ type: 'turn', contextTokens: this.#contextTokens });
  }

  #costIs(total: number): void {
    // A total that has fallen was counted from zero again.
    const cost_usd = total < this.#costUsd ? total : total - this.#costUsd;
    this.#costUsd = total;
    totals.set(this.#sessionId, total);
    this.#emit({ type: 'usage', usage: costing(cost_usd) });
  }
}
