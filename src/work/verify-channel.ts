// `create-loop verify` talks to its run through files in the attempt's folder, since an agent's sandbox may allow no socket.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LoopError, UsageError } from '../sys/errors.ts';
import { publish } from '../sys/files/publish.ts';
import { namesIn, readJsonFile } from '../sys/files/read.ts';
import { removeTree } from '../sys/files/remove.ts';

const POLL_MS = 50;
const MAILBOX = 'verify';

export interface VerifyReply {
  exit: number;
  text: string;
}

/** Answers the requests that are made in `folder` while `work` runs, one at a time. */
export async function answeringVerify<Result>(
  folder: string,
  answer: () => Promise<VerifyReply>,
  work: () => Promise<Result>,
): Promise<Result> {
  const mailbox = join(folder, MAILBOX);
  mkdirSync(mailbox, { recursive: true });
  let isOver = false;
  const working = work().finally(() => {
    isOver = true;
  });

  async function serve(): Promise<void> {
    while (!isOver) {
      const name = namesIn(mailbox).find((each) => each.endsWith('.request'));
      if (name === undefined) {
        await Promise.race([sleep(POLL_MS), ended]);
        continue;
      }
      removeTree(join(mailbox, name));
      publish(join(mailbox, name.replace(/request$/, 'reply')), JSON.stringify(await answer()));
    }
  }

  const ended = Promise.allSettled([working]);
  // However the serving ends, a caller that is still waiting learns of it, and the worker is waited for.
  await serve().finally(() => {
    removeTree(mailbox);
    return ended;
  });
  return working;
}

/** Asks the run that this process is a worker of. `resultFile` is its LOOP_RESULT_FILE. */
export async function requestVerify(resultFile: string | undefined): Promise<VerifyReply> {
  if (!resultFile)
    throw new UsageError(
      'verify is for a worker, inside an attempt.\n  For changes of your own, use "create-loop check --changes".',
    );
  const mailbox = join(dirname(resultFile), MAILBOX);
  if (!existsSync(mailbox))
    throw new UsageError(
      "No gate holds back this attempt's change, so there is nothing to verify.\n  That takes a worker of a loop with isolation: worktree.",
    );
  const path = join(mailbox, randomUUID());
  publish(`${path}.request`, '');
  for (; existsSync(mailbox); await sleep(POLL_MS)) {
    const reply = readJsonFile<VerifyReply>(`${path}.reply`);
    if (reply) return reply;
  }
  throw new LoopError('The attempt has ended.');
}
