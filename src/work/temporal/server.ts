import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Connection } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { LoopError, messageOf, UsageError } from '../../sys/errors.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { loadSdk } from './sdk.ts';

const CONNECT_MS = 4000;
const RETRY_MS = 500;
const THROTTLED_MS = 10_000;
const PATIENCE_MS = 5 * 60_000;
const PATIENCE_WHEN_ENDING_MS = 3000;

/** gRPC's CANCELLED, UNKNOWN, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED, INTERNAL and UNAVAILABLE. */
const PASSING_CODES = [1, 2, 4, 8, 10, 13, 14];
const RESOURCE_EXHAUSTED = 8;
const NOT_FOUND = 5;
const UNIMPLEMENTED = 12;
/** The codes that other settings would cure: PERMISSION_DENIED and UNAUTHENTICATED. */
const LOGIN_CODES = [7, 16];

/** The SDK's error classes are known by name, since its code is loaded only on demand. */
export const isError = (error: unknown, name: string): error is Error => error instanceof Error && error.name === name;

/** For `.catch`: turns "there is no such activity" into undefined. */
export function unlessMissing(error: unknown): undefined {
  if (!isError(error, 'ActivityNotFoundError')) throw error;
}

const statusOf = (error: unknown): { code?: number; details?: string } => (error as Error).cause ?? (error as object);

const inWords = (error: unknown): string => oneLine(statusOf(error).details ?? messageOf(error), 300);

/** gRPC gives a message that is too large the same code as a caller that is too fast. */
const isPassing = (error: unknown): boolean =>
  isError(error, 'ServiceError') &&
  PASSING_CODES.includes(statusOf(error).code ?? 0) &&
  !inWords(error).includes('larger than max');

function readSettings(address: string, root: string): ClientConnectConfig {
  const { loadClientConnectConfig } = loadSdk('envconfig', root);
  try {
    const { namespace = 'default', connectionOptions } = loadClientConnectConfig();
    return { namespace, connectionOptions: { ...connectionOptions, address } };
  } catch (error) {
    throw new UsageError(`Temporal's settings cannot be read: ${messageOf(error)}`);
  }
}

/** A connection to Temporal that sits out a restart of the server. */
export class Server {
  readonly address: string;
  readonly settings: ClientConnectConfig;
  readonly #sdk: typeof import('@temporalio/client');
  readonly #connection: Connection;
  readonly activities: Client['activity'];
  readonly #warn: (message: string) => void;
  #downSince?: number;

  /** The namespace, TLS and the API key come from the TEMPORAL_ variables and temporal.toml. */
  constructor(address: string, root: string, warn: (message: string) => void) {
    const sdk = loadSdk('client', root);
    this.#sdk = sdk;
    this.address = address;
    this.settings = readSettings(address, root);
    this.#warn = warn;
    this.#connection = sdk.Connection.lazy({
      ...this.settings.connectionOptions,
      // Retrying is left to `patiently`, which knows what is safe to send twice.
      interceptors: [],
      channelArgs: { 'grpc.max_reconnect_backoff_ms': 1000 },
    });
    this.activities = new sdk.Client({ connection: this.#connection, namespace: this.settings.namespace }).activity;
  }

  /** Throws, within seconds, if the server cannot be reached or cannot do the job. */
  async check(): Promise<void> {
    try {
      await this.within(CONNECT_MS, () => this.activities.getHandle('create-loop').describe()).catch(unlessMissing);
    } catch (error) {
      await this.close();
      throw new LoopError(this.#whyUnusable(error));
    }
  }

  async within<Result>(ms: number, call: () => Promise<Result>): Promise<Result> {
    const result = await this.#connection.withDeadline(Date.now() + ms, call);
    this.#downSince = undefined;
    return result;
  }

  /** Repeats `call` through an outage: for five minutes, or for a moment once `ending` has aborted. */
  async patiently<Result>(call: (isRepeat: boolean) => Promise<Result>, ending: AbortSignal): Promise<Result> {
    for (let isRepeat = false; ; isRepeat = true) {
      try {
        const result = await call(isRepeat);
        this.#downSince = undefined;
        return result;
      } catch (error) {
        if (!isPassing(error)) throw isError(error, 'ServiceError') ? new LoopError(this.#whyUnusable(error)) : error;
        await this.#sitOut(error, ending.aborted ? PATIENCE_WHEN_ENDING_MS : PATIENCE_MS);
      }
    }
  }

  /** Ends an activity, unless the server has given it up. The SDK's own call drops the status, which tells an outage from a refusal. */
  async complete(taskToken: Uint8Array, reply: unknown): Promise<void> {
    const { defaultPayloadConverter, ServiceError } = this.#sdk;
    const result = { payloads: [defaultPayloadConverter.toPayload(reply)] };
    try {
      const { namespace } = this.settings;
      await this.#connection.workflowService.respondActivityTaskCompleted({ namespace, taskToken, result });
    } catch (cause) {
      if (statusOf(cause).code !== NOT_FOUND)
        throw new ServiceError('The activity was not completed', { cause: cause as Error });
    }
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #sitOut(error: unknown, patienceMs: number): Promise<void> {
    // A server that limits its callers is up. They are spread out, so as not to come back all at once.
    if (statusOf(error).code === RESOURCE_EXHAUSTED) return sleep(Math.random() * THROTTLED_MS);
    if (this.#downSince === undefined) {
      this.#downSince = performance.now();
      this.#warn(`Temporal at ${this.address} is not answering. Waiting up to ${formatDuration(patienceMs)} for it.`);
    }
    if (performance.now() - this.#downSince > patienceMs) throw new LoopError(this.#whyUnusable(error));
    await sleep(RETRY_MS);
  }

  #whyUnusable(error: unknown): string {
    const { address, settings } = this;
    if (isError(error, 'NamespaceNotFoundError'))
      return `Temporal at ${address} has no namespace "${settings.namespace}". Create it, or set TEMPORAL_NAMESPACE.`;
    if (statusOf(error).code === UNIMPLEMENTED)
      return `Temporal at ${address} does not run standalone activities: ${inWords(error)}\n  That takes server 1.31 or later, with activity.enableStandalone on.`;
    if (isPassing(error))
      return `No Temporal server answers at ${address}: ${inWords(error)}\n  Check the address and TEMPORAL_TLS. For a first try, run: temporal server start-dev`;
    const advice = LOGIN_CODES.includes(statusOf(error).code ?? 0)
      ? '\n  Check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY.'
      : '';
    return `Temporal at ${address} refused: ${inWords(error)}${advice}`;
  }
}
