import { hostname } from 'node:os';
import type { Info } from '@temporalio/activity';
import type { AttemptResult } from '../../state/attempt-result.ts';
import { LoopError, messageOf } from '../../sys/errors.ts';
import { count, oneLine } from '../../sys/text/phrases.ts';
import { type ActivityExecutor, ActivityReport } from './activity-executor.ts';
import { Lease } from './lease.ts';
import { ACTIVITY, activityInputSchema } from './messages.ts';
import { loadSdk } from './sdk.ts';
import type { Server } from './server.ts';

const SHUT_DOWN: AttemptResult = { outcome: 'infra', symptom: 'the worker was shut down' };

export interface Service {
  server: Server;
  executor: ActivityExecutor;
  root: string;
  queue: string;
  slots: number;
  /** Aborting it ends the attempts under way, which the run then gives to another worker. */
  signal: AbortSignal;
  say(line: string): void;
}

const identity = (): string => `${process.pid}@${hostname()}`;

function nameOf(input: unknown): string {
  const { repository, targets = [] } = activityInputSchema.safeParse(input).data ?? {};
  const others = targets.length > 1 && `and ${targets.length - 1} more`;
  return oneLine([repository, targets[0]?.id, others].filter(Boolean).join(' '), 300);
}

async function serveOne({ server, executor, signal, say }: Service, info: Info, input: unknown): Promise<void> {
  const name = nameOf(input);
  const notes = new ActivityReport(identity());
  const lease = new Lease(server, info, () => notes.progress);
  const shutDown = (): void => lease.end(SHUT_DOWN);
  signal.addEventListener('abort', shutDown);
  try {
    if (signal.aborted) shutDown();
    say(`${name}: started`);
    const answer = await executor.execute(input, notes, lease.signal);
    const { work } = answer;
    const why = work.halt?.message ?? work.symptom;
    say(`${name}: ${work.outcome}${why ? `: ${oneLine(why, 500)}` : ''}`);
    await server.patiently(() => server.complete(info.taskToken, notes.reply(answer)), signal);
  } catch (error) {
    say(`${name}: its result did not reach the run: ${oneLine(messageOf(error))}`);
    await lease.lastWord({ ...notes.progress, refusal: oneLine(messageOf(error), 500) });
  } finally {
    signal.removeEventListener('abort', shutDown);
    lease.release();
  }
}

/** Takes attempts from Temporal until the signal aborts. */
export async function serve(service: Service): Promise<void> {
  const { server, root, queue, slots, signal, say } = service;
  const { Context, CompleteAsyncError } = loadSdk('activity', root);
  const { DefaultLogger, NativeConnection, Runtime, Worker } = loadSdk('worker', root);
  const logger = new DefaultLogger('ERROR', ({ message }) => say(`Temporal: ${oneLine(message, 300)}`));
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: 'ERROR', forward: {} } } });

  async function attempt(input: unknown): Promise<never> {
    await serveOne(service, Context.current().info, input);
    // The result has been sent, with more patience for a server restart than the SDK would have had.
    throw new CompleteAsyncError();
  }

  const connection = await NativeConnection.connect(server.settings.connectionOptions);
  try {
    const worker = await Worker.create({
      connection,
      namespace: server.settings.namespace,
      taskQueue: queue,
      identity: identity(),
      activities: { [ACTIVITY]: attempt },
      maxConcurrentActivityTaskExecutions: slots,
    });
    say(`${identity()} takes up to ${count(slots, 'attempt')} at once from ${queue}`);
    await worker.runUntil(
      new Promise((ended) => (signal.aborted ? ended(null) : signal.addEventListener('abort', ended))),
    );
  } catch (error) {
    throw new LoopError(`The worker has stopped: ${messageOf(error)}`);
  } finally {
    await connection.close();
  }
}
