import { join } from 'node:path';
import { isAlive, liveRun } from '../../state/lock-file.ts';
import type { Store } from '../../state/store.ts';
import { LoopError, UsageError } from '../../sys/errors.ts';
import { Mailbox } from '../../sys/files/mailbox.ts';

export type ControlRequest =
  | { action: 'replan'; dryRun?: boolean }
  | { action: 'pause' | 'resume' | 'stop' | 'stop_now' }
  | { action: 'cancel'; run: string; attempt: number }
  | { action: 'set_budget' | 'shift_budget'; rounds: number };

export interface ControlReply {
  ok: boolean;
  message: string;
}

const PATIENCE_MS = 15_000;

/** Each run has a mailbox of its own, so a request that a dead run never read cannot reach the next. */
export const mailboxOf = (store: Store, token: string): Mailbox<ControlRequest, ControlReply> =>
  new Mailbox(join(store.folder, 'live', token));

/** Asks the run that is under way to do something, and waits until it has. */
export async function sendRequest(store: Store, request: ControlRequest): Promise<string> {
  const run = liveRun(store);
  if (!run) throw new UsageError(`${store.name} is not running. Start it with "create-loop run ${store.name}".`);
  const deadline = Date.now() + PATIENCE_MS;
  const reply = await mailboxOf(store, run.workspace.token).send(
    request,
    () => Date.now() < deadline && isAlive(store, run),
  );
  if (reply?.ok) return reply.message;
  if (reply) throw new UsageError(reply.message);
  if (!isAlive(store, run)) return `${store.name} has ended.`;
  throw new LoopError(
    `${store.name} did not answer. If process ${run.pid} is suspended, wake it: kill -CONT ${run.pid}`,
  );
}
