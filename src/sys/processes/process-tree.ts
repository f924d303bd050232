import { terminate } from './terminate.ts';
import { afterAwake } from './timers.ts';

export interface Limits {
  timeoutMs?: number;
  /** Aborting ends the whole process tree, then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A child and all that it starts, ended together when its time runs out or its signal aborts. */
export class ProcessTree {
  readonly #tag: string;
  readonly #session: number;
  readonly #signal?: AbortSignal;
  readonly #cancelTimer?: () => void;
  #ending?: Promise<void>;
  #timedOut = false;

  constructor(tag: string, session: number, { timeoutMs, signal }: Limits) {
    this.#tag = tag;
    this.#session = session;
    this.#signal = signal;
    signal?.addEventListener('abort', this.end);
    if (signal?.aborted) this.end();
    if (timeoutMs === undefined) return;
    this.#cancelTimer = afterAwake(timeoutMs, () => {
      this.#timedOut = !this.isEnding;
      this.end();
    });
  }

  get isEnding(): boolean {
    return this.#ending !== undefined;
  }

  readonly end = (): void => {
    this.#ending ??= terminate(this.#tag, [this.#session]);
  };

  /** Call it once the child has exited. Returns whether it ran out of time. */
  async settle(): Promise<boolean> {
    this.#cancelTimer?.();
    this.#signal?.removeEventListener('abort', this.end);
    await this.#ending;
    this.#signal?.throwIfAborted();
    return this.#timedOut;
  }
}
