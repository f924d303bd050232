import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../sys/errors.ts';
import { publish } from '../sys/files/publish.ts';
import { removeTree } from '../sys/files/remove.ts';

// Like `verify`, `create-loop submit` reaches its run through a file in the attempt's folder.

const MAILBOX = 'submit';
const REQUEST = 'request';

/** Lets the worker of the attempt in `folder` submit while `work` runs. */
export async function acceptingSubmit<Result>(
  folder: string,
  work: (isSubmitted: () => boolean) => Promise<Result>,
): Promise<Result> {
  const mailbox = join(folder, MAILBOX);
  mkdirSync(mailbox, { recursive: true });
  try {
    return await work(() => existsSync(join(mailbox, REQUEST)));
  } finally {
    removeTree(mailbox);
  }
}

/** Ends the attempt that this process is a part of. `resultFile` is its LOOP_RESULT_FILE. */
export function requestSubmit(resultFile: string | undefined): void {
  const mailbox = resultFile && join(dirname(resultFile), MAILBOX);
  if (!mailbox || !existsSync(mailbox))
    throw new UsageError(
      'submit is for an agent with "interactive: true", inside its attempt.\n  Any other worker, and a takeover, ends by exiting.',
    );
  publish(join(mailbox, REQUEST), '');
}
