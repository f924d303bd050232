import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type AnyMessage,
  type ClientContext,
  client,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { afterAwake } from '../../../sys/processes/timers.ts';
import type { AgentCall, Channel, Dialogue } from '../agent.ts';
import { refusalOf } from './permissions.ts';
import { startSession } from './session.ts';
import { errorFrom, Updates } from './updates.ts';

/** Long enough for `npx` to fetch the agent. */
const START_MS = 120_000;
/** How long an agent has to answer a cancellation, which is when it gives its cost. */
const CANCEL_MS = 3000;
/** How long an agent has to save its conversation and quit, once its stdin is closed. */
const QUIT_MS = 1000;

const NO_GREETING = 'It did not answer in the Agent Client Protocol. Most agents need "--acp" or "acp" in args.';
const UNANSWERED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** One prompt to an agent that speaks the Agent Client Protocol. */
class Connection implements Channel {
  readonly stdin = new PassThrough();
  readonly #call: AgentCall;
  readonly #dialogue: Dialogue;
  readonly #kill = new AbortController();
  readonly #timers: (() => void)[] = [];
  readonly #incoming = new TransformStream<AnyMessage, AnyMessage>();
  readonly #writer = this.#incoming.writable.getWriter();
  readonly #ended: Promise<void>;
  #prompted?: { updates: Updates; cancel(): Promise<void> };
  #hasExited = false;

  constructor(call: AgentCall, dialogue: Dialogue) {
    this.#call = call;
    this.#dialogue = dialogue;
    const writable = new WritableStream<AnyMessage>({
      write: (message) => void (this.stdin.writable && this.stdin.write(`${JSON.stringify(message)}\n`)),
    });
    dialogue.stop.addEventListener('abort', this.#cancel);
    this.#ended = client()
      // What comes before the prompt is the replay of an earlier conversation.
      .onNotification('session/update', ({ params }) => this.#prompted?.updates.add(params.update))
      .onRequest('session/request_permission', ({ params }) => this.#answer(params))
      .connectWith({ readable: this.#incoming.readable, writable }, (agent) => this.#converse(agent))
      .catch((error: unknown) => this.#fail(error))
      .finally(() => {
        this.stdin.end();
        this.#killAfter(QUIT_MS);
      });
  }

  get kill(): AbortSignal {
    return this.#kill.signal;
  }

  receive(message: object): void {
    // What arrives after the reply finds the stream closed.
    this.#writer.write(message as AnyMessage).catch(() => {});
  }

  async close(): Promise<void> {
    // The last messages may still be on their way to their handlers.
    await nextTurn();
    this.#hasExited = true;
    await this.#writer.close().catch(() => {});
    await this.#ended;
    this.#dialogue.stop.removeEventListener('abort', this.#cancel);
    for (const cancel of this.#timers) cancel();
  }

  async #converse(agent: ClientContext): Promise<void> {
    const { prompt, emit } = this.#dialogue;
    const started = afterAwake(START_MS, () => {
      emit({ type: 'trouble', trouble: { kind: 'setup', message: NO_GREETING } });
      this.#kill.abort();
    });
    const sessionId = await startSession(agent, this.#call).finally(started);
    const updates = new Updates(sessionId, this.#call, emit);
    this.#prompted = { updates, cancel: () => agent.notify('session/cancel', { sessionId }) };
    const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
    await nextTurn();
    updates.end(response);
  }

  #answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    if (!this.#prompted || this.#dialogue.stop.aborted) return UNANSWERED;
    const refusal = refusalOf(this.#prompted.updates.toolCall(toolCall), this.#call);
    if (refusal) {
      this.#prompted.updates.refused.add(toolCall.toolCallId);
      this.#dialogue.emit(refusal);
    }
    // An answer for "always" would be saved in the user's own settings.
    const option = options.find(({ kind }) => kind === (refusal ? 'reject_once' : 'allow_once'));
    return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : UNANSWERED;
  }

  #fail(error: unknown): void {
    const { updates } = this.#prompted ?? {};
    // A connection that was lost says less than the agent's exit and its last output do.
    if (this.#hasExited || this.#dialogue.stop.aborted) updates?.flush();
    else if (updates) updates.fail(error);
    else {
      const { kind, ...trouble } = errorFrom(error);
      this.#dialogue.emit({ type: 'trouble', trouble: { ...trouble, kind: kind === 'request' ? 'setup' : kind } });
    }
  }

  readonly #cancel = (): void => {
    this.#prompted?.cancel().catch(() => {});
    this.#killAfter(this.#prompted ? CANCEL_MS : 0);
  };

  #killAfter(ms: number): void {
    this.#timers.push(afterAwake(ms, () => this.#kill.abort()));
  }
}

export const connect = (call: AgentCall, dialogue: Dialogue): Channel => new Connection(call, dialogue);
