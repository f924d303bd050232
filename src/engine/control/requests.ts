import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, liveRun } from '../../state/lock-file.ts';
import type { Store } from '../../state/store.ts';
import { LoopError, UsageError } from '../../sys/errors.ts';
import { publish } from '../../sys/files/publish.ts';
import { namesIn, readJsonFile } from '../../sys/files/read.ts';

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
export const mailboxOf = (store: Store, token: string): string => join(store.folder, 'live', token);

/** Asks the run that is under way to do something, and waits until it has. */
export async function sendRequest(store: Store, request: ControlRequest): Promise<string> {
  const run = liveRun(store);
  if (!run) throw new UsageError(`${store.name} is not running. Start it with "create-loop run ${store.name}".`);
  const path = join(mailboxOf(store, run.workspace.token), `${Date.now()}-${randomUUID()}`);
  publish(`${path}.request`, JSON.stringify(request));
  try {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(15)) {
      const wasAlive = isAlive(run);
      const reply = readJsonFile<ControlReply>(`${path}.reply`);
      if (reply?.ok) return reply.message;
      if (reply) throw new UsageError(reply.message);
      if (!wasAlive) return `${store.name} has ended.`;
    }
    throw new LoopError(
      `${store.name} did not answer. If process ${run.pid} is suspended, wake it: kill -CONT ${run.pid}`,
    );
  } finally {
    for (const kind of ['request', 'reply']) rmSync(`${path}.${kind}`, { force: true });
  }
}

export async function answerRequests(
  mailbox: string,
  answer: (request: ControlRequest) => Promise<ControlReply>,
): Promise<void> {
  for (const name of namesIn(mailbox).filter((file) => file.endsWith('.request'))) {
    const path = join(mailbox, name);
    const request = readJsonFile<ControlRequest>(path);
    rmSync(path, { force: true });
    if (request) publish(path.replace(/request$/, 'reply'), JSON.stringify(await answer(request)));
  }
}
