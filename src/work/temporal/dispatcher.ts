import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivityHandle, TimeoutFailure } from '@temporalio/client';
import { homeOf } from '../../spec/repositories.ts';
import { type Rung, rungsOf } from '../../spec/runtime.ts';
import type { AttemptResult, Usage } from '../../state/attempt-result.ts';
import { costing } from '../../state/attempt-result.ts';
import { EXIT } from '../../sys/errors.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { oneLine, shellQuote } from '../../sys/text/phrases.ts';
import type { Secrets } from '../../sys/text/secrets.ts';
import { OUT_OF_BUDGET, unspentOf } from '../agents/budget.ts';
import type { Attempt, Connection } from '../attempt.ts';
import type { Isolation } from '../isolation/isolation.ts';
import type { RunPlan } from '../workers/plan.ts';
import type { Worker } from '../workers/worker.ts';
import {
  ACTIVITY,
  type ActivityInput,
  activityInputFor,
  HELD_BACK,
  planHashes,
  progressSchema,
  queueOf,
  type Reply,
  replySchema,
} from './messages.ts';
import { TOO_LARGE } from './patch.ts';
import { QueueMonitor } from './queue-monitor.ts';
import { isError, Server, unlessMissing } from './server.ts';

const DEFAULT_HEARTBEAT_TIMEOUT_MS = 30_000;

export interface DispatchOptions {
  temporal: string;
  taskQueue?: string;
  heartbeatTimeout?: number;
  secrets: Secrets;
  warn(message: string): void;
}

/** How an attempt ended on its worker. `base` is what the run sent, and `edits` is what came back for it. */
export type Returned = AttemptResult & Pick<ActivityInput, 'base'> & Pick<Reply, 'edits'>;

/** An activity, and the base that it was given. */
interface Sent extends Pick<ActivityInput, 'base'> {
  handle: ActivityHandle;
}

const OVER_ALLOWANCE = 'budget_usd reached';
const LOST = 'worker lost';
const DROPPED = 'Temporal dropped the attempt';
const REFUSED = "Temporal refused the worker's result";
/** The symptoms of an attempt whose worker never said what it spent. */
const UNACCOUNTED: unknown[] = [LOST, DROPPED, REFUSED];

const PAST_SERVERS_LIMIT: AttemptResult = {
  ...TOO_LARGE,
  reason:
    "Its change is past this Temporal server's payload limit. Raise limit.blobSize.error there, or run this target locally.",
};
const NOT_TAKEN: AttemptResult = { outcome: 'interrupted', reason: 'No worker had taken it.' };

const outage = (symptom: string, reason?: string): AttemptResult => ({ outcome: 'infra', symptom, reason });

/** Hands each attempt to Temporal as one activity, which is never retried there: what comes next is the run's to say. */
export class Dispatcher implements Worker {
  readonly #server: Server;
  readonly #monitor: QueueMonitor;
  readonly #plan: ActivityInput['plan'];
  readonly #rungs: Rung[];
  readonly queue: string;
  readonly #repository?: string;
  readonly #secrets: Secrets;
  readonly #heartbeatTimeout: number;
  readonly #noWorker: string;
  /** Of each attempt under way. */
  readonly #cancellers = new Set<() => void>();
  #hasGivenUp = false;

  private constructor(server: Server, plan: RunPlan, options: DispatchOptions) {
    const { temporal, taskQueue, heartbeatTimeout, secrets, warn } = options;
    this.#repository = plan.loop.repository?.key;
    this.#secrets = secrets;
    this.#server = server;
    this.#plan = planHashes(plan);
    this.#rungs = rungsOf(plan.loop.spec.runtime);
    this.queue = queueOf(plan.loop, taskQueue);
    this.#heartbeatTimeout = heartbeatTimeout ?? DEFAULT_HEARTBEAT_TIMEOUT_MS;
    const flags = ['--temporal', temporal, ...(taskQueue ? ['--task-queue', taskQueue] : [])].map(shellQuote).join(' ');
    this.#noWorker = `No worker is taking attempts from ${this.queue}.\n  Start one in a checkout: create-loop worker ${flags} ${plan.loop.spec.loop_slug}`;
    this.#monitor = new QueueMonitor(server, this.queue, (isFinal) =>
      isFinal ? this.#giveUp() : warn(this.#noWorker),
    );
  }

  /** For attempts that return no change. Each worker isolates them as its spec says. */
  readonly isolation: Isolation = {
    work: async (_, attempt) => ({ kind: 'acted', result: await this.work(attempt) }),
    rejoin: async (id, connection) => ({ kind: 'acted', result: await this.rejoin(id, connection) }),
  };

  static async connect(plan: RunPlan, options: DispatchOptions): Promise<Dispatcher> {
    const server = new Server(options.temporal, homeOf(plan.loop), options.warn);
    await server.check();
    return new Dispatcher(server, plan, options);
  }

  /** A worker cannot come back for more money, so one allowance is for its whole attempt. */
  work(attempt: Attempt): Promise<Returned> {
    const rung = this.#rungs[attempt.rung ?? 0];
    if (rung?.worker) return this.#dispatch(attempt);
    return attempt.withAllowance(rung?.agent?.budget_usd, attempt.signal, async (allowance) => {
      if (!allowance) return this.#dispatch(attempt);
      const spend = (usage: Usage): void => {
        allowance.spentUsd += usage.cost_usd ?? 0;
        attempt.spend(usage);
      };
      const result = await this.#dispatch({ ...attempt, spend }, allowance.usd);
      if (UNACCOUNTED.includes(result.symptom) || result === PAST_SERVERS_LIMIT) spend(costing(unspentOf([allowance])));
      // To the worker, its allowance is the whole budget.
      if (result.reason !== OUT_OF_BUDGET.reason && result.symptom !== OVER_ALLOWANCE) return result;
      const reason = `It spent its allowance of $${allowance.usd.toFixed(2)}.`;
      return allowance.isLast ? OUT_OF_BUDGET : { outcome: 'failed', symptom: OVER_ALLOWANCE, reason };
    });
  }

  /** A pause takes back an attempt that is still waiting for a worker, and it is sent again afterwards. */
  async #dispatch(attempt: Attempt, budgetLeftUsd?: number): Promise<Returned> {
    const { target, base, signal } = attempt;
    for (;;) {
      const held = await attempt.mayStart?.();
      signal.throwIfAborted();
      if (held?.aborted) return NOT_TAKEN;
      const input = await activityInputFor(attempt, { plan: this.#plan, repository: this.#repository, budgetLeftUsd });
      if (!input) {
        const reason = 'Its record is too large to go through Temporal. Have discovery print less than 1 MB of it.';
        return { outcome: 'blocked', symptom: 'record too large', reason };
      }
      // A start whose answer was lost may have gone through.
      const start = async (isRepeat: boolean) =>
        (isRepeat && (await this.#find(target.id, ({ nonce }) => nonce === input.nonce))?.handle) || this.#start(input);
      const handle = await this.#server.patiently(start, signal);
      if (!handle) return this.#waitOutEarlier(target.id, attempt);
      const result = await this.#follow({ handle, base }, attempt, held);
      if (result !== NOT_TAKEN || !held?.aborted) return result;
    }
  }

  async rejoin(id: string, connection: Connection): Promise<Returned> {
    const find = () => this.#find(id, ({ key }) => key === connection.key);
    const sent = await this.#server.patiently(find, connection.signal);
    return sent ? this.#follow(sent, connection, await connection.mayStart?.()) : { outcome: 'interrupted' };
  }

  async close(): Promise<void> {
    this.#monitor.close();
    await this.#server.close();
  }

  /** One id a target. Temporal runs one activity of an id at a time, so no target is worked on in two places. */
  #activityId(targetId: string): string {
    const name = this.#repository ? `${this.#repository}\0${targetId}` : targetId;
    return `${this.queue}/${hashOf(name, 32)}`;
  }

  /** Undefined if the target still has an activity from before. */
  async #start(input: ActivityInput): Promise<ActivityHandle | undefined> {
    const [{ id }] = input.targets;
    try {
      return await this.#server.activities.start(ACTIVITY, {
        id: this.#activityId(id),
        summary: oneLine(id, 80),
        taskQueue: this.queue,
        args: [input],
        retry: { maximumAttempts: 1 },
        heartbeatTimeout: this.#heartbeatTimeout,
        scheduleToStartTimeout: '1 day',
        // The worker keeps the spec's timeout, since only it can end the attempt's processes.
        startToCloseTimeout: '365 days',
      });
    } catch (error) {
      if (isError(error, 'ActivityExecutionAlreadyStartedError')) return undefined;
      throw error;
    }
  }

  async #find(targetId: string, isWanted: (input: ActivityInput) => boolean): Promise<Sent | undefined> {
    const { activities } = this.#server;
    const latest = await activities
      .getHandle(this.#activityId(targetId))
      .describe({ includeInput: true })
      .catch(unlessMissing);
    const [input] = (await latest?.getInput<ActivityInput[]>()) ?? [];
    if (!latest || !input || !isWanted(input)) return undefined;
    return { handle: activities.getHandle(latest.activityId, latest.activityRunId), base: input.base };
  }

  /** An attempt that no journal here knows of may yet fix the target, so a discovery has to come before the next. */
  async #waitOutEarlier(targetId: string, connection: Connection): Promise<AttemptResult> {
    const handle = this.#server.activities.getHandle(this.#activityId(targetId));
    const { halt } = await this.#follow({ handle }, connection);
    return { ...outage('an earlier attempt was still under way'), halt };
  }

  async #follow({ handle, base }: Sent, connection: Connection, held?: AbortSignal): Promise<Returned> {
    const { signal, reached } = connection;
    // If it cannot be cancelled, it has ended or the server is gone, and waiting for its result shows which.
    const cancel = (): void =>
      void this.#server.patiently(() => handle.cancel('The run is ending.'), signal).catch(() => {});
    const takeBack = async (): Promise<void> => {
      if ((await handle.describe()).runState === 'SCHEDULED') await handle.cancel(HELD_BACK);
    };
    const holdBack = (): void => {
      if (!signal.aborted) this.#server.patiently(takeBack, signal).catch(() => {});
    };
    const watched = { handle, reached };
    this.#monitor.watched.add(watched);
    this.#cancellers.add(cancel);
    signal.addEventListener('abort', cancel);
    held?.addEventListener('abort', holdBack);
    if (signal.aborted || this.#hasGivenUp) cancel();
    else if (held?.aborted) holdBack();
    try {
      return this.#accept(await this.#server.patiently(() => handle.result(), signal), base, connection);
    } catch (error) {
      if (isError(error, 'ActivityExecutionFailedError')) return await this.#explain(error.cause, connection);
      return await this.#explain(unlessMissing(error), connection);
    } finally {
      signal.removeEventListener('abort', cancel);
      held?.removeEventListener('abort', holdBack);
      this.#cancellers.delete(cancel);
      this.#monitor.watched.delete(watched);
    }
  }

  #accept(result: unknown, base: string | undefined, { log, spend }: Connection): Returned {
    this.#monitor.sawWorker();
    const reply = replySchema.safeParse(result).data;
    if (!reply) {
      const message = `A worker on ${this.queue} gave an answer that is not create-loop's, or not this release's.`;
      return { ...outage('unreadable reply'), halt: { exit: EXIT.needsPerson, message } };
    }
    const { edits, ...said } = reply;
    // The worker has masked its own secrets, but may not know the run's.
    const { worker, work, usage, log: output } = this.#secrets.mask(said);
    log(`[on ${worker}]\n${output}`);
    if (usage) spend(usage);
    // What is wrong with one machine is no reason to cut short the attempts on the others.
    return {
      ...work,
      ...(base && { base, edits }),
      halt: work.halt && { ...work.halt, message: `${worker}: ${work.halt.message}`, letActiveFinish: true },
    };
  }

  async #explain(failure: unknown, { spend }: Connection): Promise<AttemptResult> {
    if (isError(failure, 'CancelledFailure')) {
      const halt = { exit: EXIT.needsPerson, message: this.#noWorker };
      return this.#hasGivenUp ? { ...outage('no worker'), halt } : NOT_TAKEN;
    }
    if (isError(failure, 'TimeoutFailure')) {
      const { timeoutType, lastHeartbeatDetails } = failure as TimeoutFailure;
      const { worker = 'A worker', usage, refusal } = progressSchema.safeParse(lastHeartbeatDetails).data ?? {};
      if (usage) spend(usage);
      if (refusal) return { ...outage(REFUSED), halt: { exit: EXIT.needsPerson, message: `${worker}: ${refusal}` } };
      return timeoutType === 'HEARTBEAT' ? outage(LOST, `${worker} stopped answering.`) : outage('no worker');
    }
    if (isError(failure, 'ServerFailure') && failure.message.includes('exceeds size limit')) return PAST_SERVERS_LIMIT;
    // It was terminated, or the server has forgotten it. Its worker needs this long to find out and end it.
    await sleep(this.#heartbeatTimeout);
    return outage(DROPPED, failure instanceof Error ? oneLine(failure.message, 300) : undefined);
  }

  #giveUp(): void {
    this.#hasGivenUp = true;
    for (const cancel of this.#cancellers) cancel();
  }
}
