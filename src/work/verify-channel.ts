import { dirname, join } from 'node:path';
import { LoopError, UsageError } from '../sys/errors.ts';
import { Mailbox } from '../sys/files/mailbox.ts';

export interface VerifyReply {
  exit: number;
  text: string;
}

const mailboxIn = (attemptFolder: string): Mailbox<'verify', VerifyReply> => new Mailbox(join(attemptFolder, 'verify'));

/** Answers `create-loop verify` for the attempt in `folder` while `work` runs. */
export function answeringVerify<Result>(
  folder: string,
  answer: () => Promise<VerifyReply>,
  work: () => Promise<Result>,
): Promise<Result> {
  return mailboxIn(folder).serve(() => answer(), work);
}

/** Asks the run that this process is a worker of. `resultFile` is its LOOP_RESULT_FILE. */
export async function requestVerify(resultFile: string | undefined): Promise<VerifyReply> {
  if (!resultFile)
    throw new UsageError(
      'verify is for a worker, inside an attempt.\n  For changes of your own, use "create-loop check --changes".',
    );
  const mailbox = mailboxIn(dirname(resultFile));
  if (!mailbox.isOpen())
    throw new UsageError(
      "No gate holds back this attempt's change, so there is nothing to verify.\n  That takes a worker of a loop with isolation: worktree or scratch.",
    );
  const reply = await mailbox.send('verify');
  if (!reply) throw new LoopError('The attempt has ended.');
  return reply;
}
