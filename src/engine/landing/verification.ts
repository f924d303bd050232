import type { Refusal } from '../../judge/refusal.ts';
import { EXIT_INFRA } from '../../spec/commands/roles.ts';
import { EXIT, expectedError, OutageError } from '../../sys/errors.ts';
import { lastLines, printable } from '../../sys/text/phrases.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { Changed, Examiner, Stopped } from '../../work/isolation/isolation.ts';
import type { VerifyReply } from '../../work/verify-channel.ts';
import type { CapturedChange } from '../../workspace/capture.ts';
import { withOmissions } from '../../workspace/omissions.ts';

const MAX_VERIFY_CALLS = 10;
const OUTPUT_LINES = 60;

const failure = (text: string): VerifyReply => ({ exit: EXIT.failed, text });

function describe({ why, output = '' }: Refusal): string {
  return `FAILED: ${why}\n${lastLines(printable(output), OUTPUT_LINES)}`.trimEnd();
}

async function replyTo(
  soFar: Changed | Stopped,
  refusalsOf: (change: CapturedChange) => Promise<Refusal[]>,
): Promise<VerifyReply> {
  if (soFar.kind === 'stopped') {
    const { reason = '' } = soFar.result;
    return failure(`FAILED: ${soFar.patch ? reason : `no file that git tracks has changed. ${reason}`}`.trimEnd());
  }
  const refusals = await refusalsOf(soFar.change);
  if (refusals.length === 0)
    return { exit: EXIT.done, text: 'The change passes every gate. It lands once you finish.' };
  const text = [...new Set(refusals.map(describe))].join('\n\n');
  return failure(withOmissions(text, `${soFar.patch}\n${text}`, soFar.omissions) ?? text);
}

/** Answers one attempt's calls of `create-loop verify`, with what every gate has against its change. It lands nothing. */
export function limitedExaminer(
  attempt: Attempt,
  refusalsOf: (change: CapturedChange) => Promise<Refusal[]>,
): Examiner {
  let calls = 0;
  return async (soFar) => {
    if (++calls > MAX_VERIFY_CALLS && !attempt.person)
      return failure(
        `An attempt may call verify ${MAX_VERIFY_CALLS} times, and this one has. Finish, and the change is judged as it is.`,
      );
    attempt.reached('verify');
    const reply = await soFar()
      .then((work) => replyTo(work, refusalsOf))
      .catch((error: unknown) => {
        const expected = expectedError(error);
        if (!expected) throw error;
        return {
          exit: error instanceof OutageError ? EXIT_INFRA : EXIT.failed,
          text: `verify could not tell: ${expected.message}`,
        };
      });
    attempt.log(`[create-loop verify] ${reply.text.split('\n')[0]}\n`);
    return reply;
  };
}
