import { setTimeout as sleep } from 'node:timers/promises';
import type { Info } from '@temporalio/activity';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { GRACE_MS } from '../../sys/processes/terminate.ts';
import { HELD_BACK, type Progress } from './messages.ts';
import { isError, type Server } from './server.ts';

const BEATS_PER_TIMEOUT = 10;
/** For the task's way from the server, and for timers that fire late. */
const MARGIN_MS = 1500;

const CANCELLED: AttemptResult = { outcome: 'interrupted' };
const LOST: AttemptResult = { outcome: 'infra', symptom: 'the worker lost touch with Temporal' };

/**
 * A worker's right to run one attempt, renewed by each heartbeat that the server acknowledges. When it runs out, the
 * attempt is ended early enough for its processes to be gone before the server gives it up. The SDK's own heartbeats
 * would not do, since they tell nothing of a failure.
 */
export class Lease {
  readonly #server: Server;
  readonly #token: Uint8Array;
  readonly #activityId: string;
  readonly #timeoutMs: number;
  readonly #ending = new AbortController();
  readonly #released = new AbortController();
  #expiry?: NodeJS.Timeout;

  constructor(server: Server, { taskToken, activityId, heartbeatTimeoutMs = 0 }: Info, progress: () => Progress) {
    this.#server = server;
    this.#token = taskToken;
    this.#activityId = activityId;
    this.#timeoutMs = heartbeatTimeoutMs;
    this.#renew(performance.now());
    void this.#keepBeating(progress);
  }

  /** Aborts with the `AttemptResult` that the attempt then comes to. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  end(work: AttemptResult): void {
    this.#ending.abort(work);
  }

  /** The run reads it once the server has given the attempt up. */
  async lastWord(progress: Progress): Promise<void> {
    this.release();
    await this.#beat(progress, this.#timeoutMs / BEATS_PER_TIMEOUT);
  }

  release(): void {
    clearTimeout(this.#expiry);
    this.#released.abort();
  }

  async #keepBeating(progress: () => Progress): Promise<void> {
    const interval = this.#timeoutMs / BEATS_PER_TIMEOUT;
    let pause = interval;
    while (await sleep(pause, true, { signal: this.#released.signal }).catch(() => false)) {
      pause = (await this.#beat(progress(), 2 * interval)) ? interval : interval / 4;
    }
  }

  async #beat(progress: Progress, patienceMs: number): Promise<boolean> {
    const sentAt = performance.now();
    try {
      await this.#server.within(patienceMs, () => this.#heartbeat(progress));
      this.#renew(sentAt);
      return true;
    } catch (error) {
      if (isError(error, 'ActivityCancelledError')) this.end(CANCELLED);
      if (isError(error, 'ActivityNotFoundError')) this.end(LOST);
      return false;
    }
  }

  async #heartbeat(progress: Progress): Promise<void> {
    const { activities } = this.#server;
    await activities.heartbeat(this.#token, progress).catch(async (error: unknown) => {
      const seen =
        isError(error, 'ActivityCancelledError') && (await activities.getHandle(this.#activityId).describe());
      if (!seen || seen.canceledReason !== HELD_BACK) throw error;
    });
  }

  #renew(from: number): void {
    clearTimeout(this.#expiry);
    const left = from + this.#timeoutMs - GRACE_MS - MARGIN_MS - performance.now();
    this.#expiry = setTimeout(() => this.end(LOST), left).unref();
  }
}
