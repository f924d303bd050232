import { dirname, join } from 'node:path';
import { UsageError } from '../sys/errors.ts';
import { Mailbox } from '../sys/files/mailbox.ts';

const mailboxIn = (attemptFolder: string): Mailbox<'submit', true> => new Mailbox(join(attemptFolder, 'submit'));

/** Lets the worker of the attempt in `folder` submit while `work` runs. */
export function acceptingSubmit<Result>(
  folder: string,
  work: (isSubmitted: () => boolean) => Promise<Result>,
): Promise<Result> {
  let isSubmitted = false;
  const accept = (): true => {
    isSubmitted = true;
    return true;
  };
  return mailboxIn(folder).serve(accept, () => work(() => isSubmitted));
}

/** Ends the attempt that this process is a part of. `resultFile` is its LOOP_RESULT_FILE. */
export async function requestSubmit(resultFile: string | undefined): Promise<void> {
  const mailbox = resultFile ? mailboxIn(dirname(resultFile)) : undefined;
  if (!mailbox?.isOpen())
    throw new UsageError(
      'submit is for an agent with "interactive: true", inside its attempt.\n  Any other worker, and a takeover, ends by exiting.',
    );
  await mailbox.send('submit');
}
