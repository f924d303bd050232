import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivityHandle } from '@temporalio/client';
import type { Attempt } from '../attempt.ts';
import { progressSchema } from './messages.ts';
import type { Server } from './server.ts';

const LOOK_MS = 1500;
const WARN_AFTER_MS = 3000;
/** Before any worker has been seen; and afterwards, when the fleet may only be restarting. */
const PATIENCE_AT_FIRST_MS = 10_000;
const PATIENCE_MS = 5 * 60_000;
/** As many as the panel shows. */
const BATCH = 12;

export interface Watched extends Pick<Attempt, 'reached'> {
  handle: ActivityHandle;
}

/**
 * Shows how the oldest attempts are getting on, and notices when no worker takes any. Temporal's list of a queue's
 * workers would not do: it keeps the dead for minutes, and drops the busy.
 */
export class QueueMonitor {
  readonly watched = new Set<Watched>();
  readonly #server: Server;
  readonly #queue: string;
  readonly #onNoWorker: (isFinal: boolean) => void;
  readonly #closing = new AbortController();
  #hasSeenWorker = false;
  #unattendedMs = 0;

  constructor(server: Server, queue: string, onNoWorker: (isFinal: boolean) => void) {
    this.#server = server;
    this.#queue = queue;
    this.#onNoWorker = onNoWorker;
    void this.#keepWatch();
  }

  sawWorker(): void {
    this.#hasSeenWorker = true;
    this.#unattendedMs = 0;
  }

  close(): void {
    this.#closing.abort();
  }

  async #keepWatch(): Promise<void> {
    while (await sleep(LOOK_MS, true, { signal: this.#closing.signal }).catch(() => false)) {
      // A server that does not answer is reported by the attempts that wait on it.
      const areAllQueued = await this.#areAllQueued().catch(() => false);
      this.#unattendedMs = areAllQueued ? this.#unattendedMs + LOOK_MS : 0;
      if (this.#unattendedMs < WARN_AFTER_MS) continue;
      this.#onNoWorker(this.#unattendedMs >= (this.#hasSeenWorker ? PATIENCE_MS : PATIENCE_AT_FIRST_MS));
    }
  }

  async #areAllQueued(): Promise<boolean> {
    const all = [...this.watched];
    for (let start = 0; start < all.length; start += BATCH) {
      const queued = await Promise.all(all.slice(start, start + BATCH).map((each) => this.#isQueued(each)));
      if (queued.includes(false)) return false;
    }
    return all.length > 0 && !(await this.#isBusyWithOthers(all));
  }

  /** The runs of a loop's repositories share one queue, so its workers may all have attempts of another. */
  async #isBusyWithOthers(own: Watched[]): Promise<boolean> {
    const { activities } = this.#server;
    const ownIds = new Set(own.map(({ handle }) => handle.activityId));
    const query = `TaskQueue = ${JSON.stringify(this.#queue)} AND ExecutionStatus = "Running"`;
    const look = async (): Promise<boolean> => {
      for await (const { activityId } of activities.list(query)) {
        if (ownIds.has(activityId)) continue;
        if ((await activities.getHandle(activityId).describe()).runState === 'STARTED') return true;
      }
      return false;
    };
    const isBusy = await this.#server.within(PATIENCE_AT_FIRST_MS, look).catch(() => false);
    if (isBusy) this.sawWorker();
    return isBusy;
  }

  async #isQueued(watched: Watched): Promise<boolean> {
    const seen = await this.#server.within(2 * LOOK_MS, () =>
      watched.handle.describe({ includeHeartbeatDetails: true }),
    );
    const progress = progressSchema.safeParse(await seen.getHeartbeatDetails()).data;
    const isQueued = seen.runState === 'SCHEDULED';
    if (seen.runState === 'STARTED') this.sawWorker();
    const where = isQueued ? 'queued' : `${seen.lastWorkerIdentity ?? ''} ${progress?.step ?? ''}`.trim();
    if (this.watched.has(watched)) watched.reached(where, progress?.line);
    return isQueued;
  }
}
