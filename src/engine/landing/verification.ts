import type { Branch } from '../../deliver/destination.ts';
import type { Refusal } from '../../judge/gates/gate.ts';
import { type Gates, openGates } from '../../judge/gates/order.ts';
import { ask } from '../../judge/judge.ts';
import type { Judges } from '../../judge/judges.ts';
import { StackBuilder, type Submission } from '../../judge/stack.ts';
import { EXIT_INFRA } from '../../spec/commands/roles.ts';
import { EXIT, expectedError, OutageError } from '../../sys/errors.ts';
import { lastLines, printable } from '../../sys/text/phrases.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { VerifyReply } from '../../work/verify-channel.ts';
import { type Capture, captureChange, problemWith, withOmissions } from '../../workspace/capture.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { submissionOf } from './submission.ts';

export const MAX_VERIFY_CALLS = 10;
const OUTPUT_LINES = 60;

const failure = (text: string): VerifyReply => ({ exit: EXIT.failed, text });

function describe({ reason = '', output = '' }: Refusal): string {
  const why = reason.replace('The change was refused: ', '');
  return `FAILED: ${why}\n${lastLines(printable(output), OUTPUT_LINES)}`.trimEnd();
}

/** Answers one attempt's calls of `create-loop verify`, with the gates that will judge its change. It lands nothing. */
export class Verification {
  /** Those that were last asked. Landing takes them over, with their answers. */
  gates?: Gates;
  readonly #judges: Judges;
  readonly #branch: Branch;
  readonly #attempt: Attempt;
  readonly #checkout: Checkout;
  readonly #alsoAllowed?: string[];
  #calls = 0;

  constructor(judges: Judges, branch: Branch, attempt: Attempt, checkout: Checkout, alsoAllowed?: string[]) {
    this.#judges = judges;
    this.#branch = branch;
    this.#attempt = attempt;
    this.#checkout = checkout;
    this.#alsoAllowed = alsoAllowed;
  }

  readonly answer = async (): Promise<VerifyReply> => {
    if (++this.#calls > MAX_VERIFY_CALLS && !this.#attempt.person)
      return failure(
        `An attempt may call verify ${MAX_VERIFY_CALLS} times, and this one has. Finish, and the change is judged as it is.`,
      );
    this.#attempt.reached('verify');
    const reply = await this.#judge().catch((error: unknown) => {
      const expected = expectedError(error);
      if (!expected) throw error;
      return {
        exit: error instanceof OutageError ? EXIT_INFRA : EXIT.failed,
        text: `verify could not tell: ${expected.message}`,
      };
    });
    this.#attempt.log(`[create-loop verify] ${reply.text.split('\n')[0]}\n`);
    return reply;
  };

  async #judge(): Promise<VerifyReply> {
    const { signal } = this.#attempt;
    const capture = await captureChange(this.#checkout, this.#judges.author.committer, 'A change so far', signal);
    if (capture.change.files.length === 0)
      return this.#explained('FAILED: no file that git tracks has changed.', capture);

    const offered = { ...capture.change, alsoAllowed: this.#alsoAllowed };
    const submission = await submissionOf(this.#judges, this.#branch, this.#attempt, offered);
    const { workspace } = this.#judges.clean;
    const patch = await workspace.template.git.with({ signal }).run('diff-tree', '-p', offered.base, offered.commit);
    const problem = problemWith(capture, patch, workspace);
    const refusals = problem ? [problem] : await this.#askEveryGate(submission);
    if (refusals.length === 0)
      return { exit: EXIT.done, text: 'The change passes every gate. It lands once you finish.' };
    return this.#explained([...new Set(refusals.map(describe))].join('\n\n'), capture, patch);
  }

  async #explained(text: string, capture: Capture, patch = ''): Promise<VerifyReply> {
    const { signal, target } = this.#attempt;
    const { reason } = await withOmissions(
      { outcome: 'failed', reason: text } as const,
      `${target.id}\n${patch}\n${text}`,
      this.#checkout,
      capture,
      signal,
    );
    return failure(reason);
  }

  /** Landing stops at the first gate that refuses. A worker is better served by hearing from all. */
  async #askEveryGate(submission: Submission): Promise<Refusal[]> {
    const { clean, author } = this.#judges;
    const { signal } = this.#attempt;
    const tip = await this.#branch.tip(signal);
    const builder = new StackBuilder(clean.workspace.template.git.with({ signal }), author.committer, tip, [
      submission,
    ]);
    const stack = await builder.build(submission.parts);
    this.gates = await openGates(this.#judges, this.#branch, tip, submission.attempt, this.gates);

    const refusals: Refusal[] = [];
    for (const { gate } of this.gates.inOrder) {
      const objection = await ask(gate, stack, false);
      refusals.push(...(objection instanceof Map ? objection.values() : objection ? [objection] : []));
      // The later gates would have no list, or no checkout, to go by.
      if (refusals.some(({ symptom }) => symptom === 'broke discovery' || symptom === 'broke the set-up')) break;
    }
    return refusals;
  }
}
